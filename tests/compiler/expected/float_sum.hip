extern __shared__ __attribute__((aligned(16))) unsigned long long local_memory[];
template <class T, int N> struct alignas(sizeof(T) * N) sycl_vector { T elements[N]; };
extern "C" __global__ void float_sum(
    double* __restrict__ b0_value,
    double* __restrict__ b1_total,
    unsigned long long v0_overwrite,
    unsigned long long v1_extent,
    unsigned long long* __restrict__ b2_partial_results,
    unsigned long long v2_groups,
    unsigned long long v3_is_second,
    unsigned* b3_fault_codes,
    unsigned v4_fault_slot) {
  double m0_total = 0;
  double m1_total = 0;
  unsigned long long m2 = 0;
  double m3 = 0;
  unsigned m4 = 0;
  unsigned m5_next_half = 0;
  double m6 = 0;
  unsigned m7 = 0;
  double m8 = 0;
  unsigned m9 = 0;
  double m10 = 0;
  double m11 = 0;
  unsigned m12 = 0;
  double m13 = 0;
  unsigned m14 = 0;
  double m15 = 0;
  unsigned m16 = 0;
  unsigned long long m17 = 0;
  unsigned long long m18 = 0;
  alignas(16) double m19_value[2];
  unsigned long long m20 = 0;
  unsigned long long m21 = 0;
  unsigned m22_skipping = 0;
  unsigned m23 = 0;
  unsigned m24 = 0;
  unsigned m25 = 0;
  unsigned m26 = 0;
  unsigned m27 = 0;
  unsigned m28 = 0;
  unsigned m29 = 0;
  double m30 = 0;
  unsigned m31 = 0;
  unsigned m32 = 0;
  unsigned m33 = 0;
  unsigned m34_skipping = 0;
  unsigned m35 = 0;
  unsigned long long m36 = 0;
  unsigned m37 = 0;
  unsigned m38 = 0;
  unsigned m39 = 0;
  unsigned m40 = 0;
  unsigned m41 = 0;
  unsigned m42 = 0;
  double m43 = 0;
  unsigned m44 = 0;
  unsigned m45 = 0;
  unsigned m46 = 0;
  unsigned m47_skipping = 0;
  unsigned long long m48_flag = 0;
  unsigned m49 = 0;
  unsigned m50 = 0;
  unsigned m51 = 0;
  unsigned m52 = 0;
  unsigned m53 = 0;
  unsigned m54 = 0;
  unsigned long long m55 = 0;
  unsigned m56 = 0;
  unsigned m57 = 0;
  unsigned v5 = threadIdx.x;
  bool v6 = v5 == 0u;
  if (v6) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m47_skipping = 0u;
  bool v7 = v3_is_second != 0ull;
  m0_total = 0.0;
  if (v7) {
    {
      m22_skipping = 0u;
      {
        unsigned v8 = threadIdx.x;
        m23 = v8;
        unsigned long long v9 = (unsigned long long)v8;
        m2 = v9;
        {
          #pragma unroll 4
          for (;;) {
            unsigned long long v10 = m2;
            bool v11 = v10 >= v2_groups;
            if (v11) {
              goto exit0;
            }
            double v12 = m0_total;
            unsigned v13 = blockDim.x;
            unsigned long long v14 = (unsigned long long)v13;
            unsigned long long v15 = v10 + v14;
            unsigned long long v16 = b2_partial_results[v10];
            double v17 = __longlong_as_double(v16);
            double v18 = v12 + v17;
            m0_total = v18;
            double v19 = m1_total;
            double v20 = m0_total;
            double v21 = v19 + v20;
            double v22 = v21 - v19;
            double v23 = v20 - v22;
            double v24 = fabs(v23);
            bool v25 = v24 < __longlong_as_double(0x7ff0000000000000ull);
            double v26 = v25 ? v23 : 0.0;
            m1_total = v21;
            m0_total = v26;
            m2 = v15;
          }
        } exit0:;
        double v27 = m1_total;
        double v28 = m0_total;
        double v29 = v27 + v28;
        unsigned v30 = warpSize;
        m24 = v30;
        unsigned v31 = blockDim.x;
        m25 = v31;
        bool v32 = v30 == 0u;
        if (v32) {
          b3_fault_codes[v4_fault_slot] = 1u;
          m22_skipping = 1u;
          goto exit1;
        }
        unsigned v33 = v8 / v30;
        m26 = v33;
        unsigned v34 = v33 * v30;
        unsigned v35 = v31 - v34;
        unsigned v36 = v8 % v30;
        m27 = v36;
        unsigned v37 = v31 % v30;
        bool v38 = v37 == 0u;
        bool v39 = v30 < v35;
        unsigned v40 = v39 ? v30 : v35;
        unsigned v41 = v38 ? v30 : v40;
        m28 = v41;
        m3 = v29;
        m4 = 1u;
      } exit1:;
      unsigned v42 = m23;
      m49 = v42;
      unsigned v43 = m24;
      m50 = v43;
      unsigned v44 = m25;
      m51 = v44;
      unsigned v45 = m26;
      unsigned v46 = m27;
      unsigned v47 = m28;
      {
        unsigned v48 = m22_skipping;
        bool v49 = v48 == 1u;
        bool v50 = __any(v49);
        if (v50) {
          m47_skipping = 1u;
          goto exit2;
        }
        {
          for (;;) {
            unsigned v51 = m22_skipping;
            bool v52 = v51 == 0u;
            bool v53 = !v52;
            {
              if (v53) {
                goto exit3;
              }
              unsigned v54 = m4;
              m29 = v54;
              bool v55 = v54 >= v43;
              if (v55) {
                m22_skipping = 3u;
                goto exit3;
              }
              double v56 = m3;
              m30 = v56;
              unsigned long long v57 = __double_as_longlong(v56);
              unsigned v58 = (unsigned)v57;
              m31 = v58;
              unsigned long long v59 = v57 >> 32ull;
              unsigned v60 = (unsigned)v59;
              m32 = v60;
              unsigned v61 = threadIdx.x % warpSize;
              unsigned v62 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              unsigned v63 = v61 + v54;
              bool v64 = v63 < v62;
              unsigned v65 = v64 ? v63 : v61;
              m33 = v65;
            } exit3:;
            unsigned v66 = m29;
            double v67 = m30;
            unsigned v68 = m31;
            unsigned v69 = m32;
            unsigned v70 = m33;
            unsigned v71 = m22_skipping;
            bool v72 = v71 == 3u;
            if (v72) {
              goto exit4;
            }
            unsigned v73 = __shfl(v68, v70);
            unsigned v74 = __shfl(v69, v70);
            unsigned long long v75 = (unsigned long long)v73;
            unsigned long long v76 = (unsigned long long)v74;
            unsigned long long v77 = v76 << 32ull;
            unsigned long long v78 = v75 | v77;
            double v79 = __longlong_as_double(v78);
            unsigned v80 = v46 + v66;
            bool v81 = v80 < v47;
            double v82 = v67 + v79;
            double v83 = v81 ? v82 : v67;
            unsigned v84 = v66 * 2u;
            m3 = v83;
            m4 = v84;
          }
        } exit4:;
      } exit5:;
      unsigned v85 = m22_skipping;
      bool v86 = v85 == 3u;
      if (v86) {
        m22_skipping = 0u;
      }
      double v87 = m3;
      bool v88 = v46 == 0u;
      unsigned v89 = m5_next_half;
      m52 = v89;
      bool v90 = v44 == 1u;
      unsigned v91 = v90 ? 0u : v44;
      unsigned v92 = v89 ^ v91;
      m5_next_half = v92;
      if (v88) {
        unsigned long long v93 = __double_as_longlong(v87);
        unsigned v94 = v45 * 2u;
        unsigned v95 = v89 + v94;
        unsigned v96 = (unsigned)v93;
        unsigned long long v97 = (unsigned long long)v95;
        unsigned long long v98 = v97 + 4ull;
        unsigned v99 = v95 + 1u;
        unsigned long long v100 = v93 >> 32ull;
        unsigned v101 = (unsigned)v100;
        unsigned long long v102 = (unsigned long long)v99;
        unsigned long long v103 = v102 + 4ull;
        ((unsigned*)local_memory)[v98] = v96;
        ((unsigned*)local_memory)[v103] = v101;
      }
    } exit2:;
    unsigned v104 = m49;
    unsigned v105 = m50;
    unsigned v106 = m51;
    unsigned v107 = m52;
    unsigned v108 = m47_skipping;
    bool v109 = v108 == 1u;
    unsigned long long v110 = m48_flag;
    if (v109) {
      ((unsigned*)local_memory)[v110] = 1u;
    }
    __syncthreads();
    unsigned v111 = ((unsigned*)local_memory)[v110];
    bool v112 = v111 != 0u;
    if (v112) {
      return;
    }
    unsigned long long v113 = v110 ^ 1ull;
    m48_flag = v113;
    unsigned v114 = v106 - 1u;
    unsigned v115 = v114 / v105;
    unsigned v116 = v115 + 1u;
    bool v117 = v116 < 4u;
    if (v117) {
      unsigned long long v118 = (unsigned long long)v107;
      unsigned long long v119 = v118 + 4ull;
      unsigned v120 = v107 + 1u;
      unsigned long long v121 = (unsigned long long)v120;
      unsigned long long v122 = v121 + 4ull;
      unsigned v123 = ((unsigned*)local_memory)[v119];
      unsigned long long v124 = (unsigned long long)v123;
      unsigned v125 = ((unsigned*)local_memory)[v122];
      unsigned long long v126 = (unsigned long long)v125;
      unsigned long long v127 = v126 << 32ull;
      unsigned long long v128 = v124 | v127;
      double v129 = __longlong_as_double(v128);
      m6 = v129;
      m7 = 1u;
    } else {
      unsigned long long v130 = (unsigned long long)v107;
      unsigned long long v131 = v130 + 4ull;
      unsigned v132 = v107 + 1u;
      unsigned long long v133 = (unsigned long long)v132;
      unsigned long long v134 = v133 + 4ull;
      unsigned v135 = v107 + 2u;
      unsigned long long v136 = (unsigned long long)v135;
      unsigned long long v137 = v136 + 4ull;
      unsigned v138 = v135 + 1u;
      unsigned long long v139 = (unsigned long long)v138;
      unsigned long long v140 = v139 + 4ull;
      unsigned v141 = v107 + 4u;
      unsigned long long v142 = (unsigned long long)v141;
      unsigned long long v143 = v142 + 4ull;
      unsigned v144 = v141 + 1u;
      unsigned long long v145 = (unsigned long long)v144;
      unsigned long long v146 = v145 + 4ull;
      unsigned v147 = v107 + 6u;
      unsigned long long v148 = (unsigned long long)v147;
      unsigned long long v149 = v148 + 4ull;
      unsigned v150 = v147 + 1u;
      unsigned long long v151 = (unsigned long long)v150;
      unsigned long long v152 = v151 + 4ull;
      unsigned v153 = ((unsigned*)local_memory)[v131];
      unsigned long long v154 = (unsigned long long)v153;
      unsigned v155 = ((unsigned*)local_memory)[v134];
      unsigned long long v156 = (unsigned long long)v155;
      unsigned long long v157 = v156 << 32ull;
      unsigned long long v158 = v154 | v157;
      double v159 = __longlong_as_double(v158);
      unsigned v160 = ((unsigned*)local_memory)[v137];
      unsigned long long v161 = (unsigned long long)v160;
      unsigned v162 = ((unsigned*)local_memory)[v140];
      unsigned long long v163 = (unsigned long long)v162;
      unsigned long long v164 = v163 << 32ull;
      unsigned long long v165 = v161 | v164;
      double v166 = __longlong_as_double(v165);
      double v167 = v159 + v166;
      unsigned v168 = ((unsigned*)local_memory)[v143];
      unsigned long long v169 = (unsigned long long)v168;
      unsigned v170 = ((unsigned*)local_memory)[v146];
      unsigned long long v171 = (unsigned long long)v170;
      unsigned long long v172 = v171 << 32ull;
      unsigned long long v173 = v169 | v172;
      double v174 = __longlong_as_double(v173);
      unsigned v175 = ((unsigned*)local_memory)[v149];
      unsigned long long v176 = (unsigned long long)v175;
      unsigned v177 = ((unsigned*)local_memory)[v152];
      unsigned long long v178 = (unsigned long long)v177;
      unsigned long long v179 = v178 << 32ull;
      unsigned long long v180 = v176 | v179;
      double v181 = __longlong_as_double(v180);
      double v182 = v174 + v181;
      double v183 = v167 + v182;
      m6 = v183;
      m7 = 4u;
    }
    double v184 = m6;
    unsigned v185 = m7;
    m8 = v184;
    m9 = v185;
    {
      for (;;) {
        unsigned v186 = m9;
        unsigned v187 = v186 + 4u;
        bool v188 = v187 > v116;
        if (v188) {
          goto exit6;
        }
        double v189 = m8;
        unsigned v190 = 2u * v186;
        unsigned v191 = v107 + v190;
        unsigned long long v192 = (unsigned long long)v191;
        unsigned long long v193 = v192 + 4ull;
        unsigned v194 = v191 + 1u;
        unsigned long long v195 = (unsigned long long)v194;
        unsigned long long v196 = v195 + 4ull;
        unsigned v197 = v186 + 1u;
        unsigned v198 = 2u * v197;
        unsigned v199 = v107 + v198;
        unsigned long long v200 = (unsigned long long)v199;
        unsigned long long v201 = v200 + 4ull;
        unsigned v202 = v199 + 1u;
        unsigned long long v203 = (unsigned long long)v202;
        unsigned long long v204 = v203 + 4ull;
        unsigned v205 = v186 + 2u;
        unsigned v206 = 2u * v205;
        unsigned v207 = v107 + v206;
        unsigned long long v208 = (unsigned long long)v207;
        unsigned long long v209 = v208 + 4ull;
        unsigned v210 = v207 + 1u;
        unsigned long long v211 = (unsigned long long)v210;
        unsigned long long v212 = v211 + 4ull;
        unsigned v213 = v205 + 1u;
        unsigned v214 = 2u * v213;
        unsigned v215 = v107 + v214;
        unsigned long long v216 = (unsigned long long)v215;
        unsigned long long v217 = v216 + 4ull;
        unsigned v218 = v215 + 1u;
        unsigned long long v219 = (unsigned long long)v218;
        unsigned long long v220 = v219 + 4ull;
        unsigned v221 = ((unsigned*)local_memory)[v193];
        unsigned long long v222 = (unsigned long long)v221;
        unsigned v223 = ((unsigned*)local_memory)[v196];
        unsigned long long v224 = (unsigned long long)v223;
        unsigned long long v225 = v224 << 32ull;
        unsigned long long v226 = v222 | v225;
        double v227 = __longlong_as_double(v226);
        unsigned v228 = ((unsigned*)local_memory)[v201];
        unsigned long long v229 = (unsigned long long)v228;
        unsigned v230 = ((unsigned*)local_memory)[v204];
        unsigned long long v231 = (unsigned long long)v230;
        unsigned long long v232 = v231 << 32ull;
        unsigned long long v233 = v229 | v232;
        double v234 = __longlong_as_double(v233);
        double v235 = v227 + v234;
        unsigned v236 = ((unsigned*)local_memory)[v209];
        unsigned long long v237 = (unsigned long long)v236;
        unsigned v238 = ((unsigned*)local_memory)[v212];
        unsigned long long v239 = (unsigned long long)v238;
        unsigned long long v240 = v239 << 32ull;
        unsigned long long v241 = v237 | v240;
        double v242 = __longlong_as_double(v241);
        unsigned v243 = ((unsigned*)local_memory)[v217];
        unsigned long long v244 = (unsigned long long)v243;
        unsigned v245 = ((unsigned*)local_memory)[v220];
        unsigned long long v246 = (unsigned long long)v245;
        unsigned long long v247 = v246 << 32ull;
        unsigned long long v248 = v244 | v247;
        double v249 = __longlong_as_double(v248);
        double v250 = v242 + v249;
        double v251 = v235 + v250;
        double v252 = v189 + v251;
        m8 = v252;
        m9 = v187;
      }
    } exit6:;
    {
      for (;;) {
        unsigned v253 = m9;
        bool v254 = v253 >= v116;
        if (v254) {
          goto exit7;
        }
        double v255 = m8;
        unsigned v256 = 2u * v253;
        unsigned v257 = v107 + v256;
        unsigned long long v258 = (unsigned long long)v257;
        unsigned long long v259 = v258 + 4ull;
        unsigned v260 = v257 + 1u;
        unsigned long long v261 = (unsigned long long)v260;
        unsigned long long v262 = v261 + 4ull;
        unsigned v263 = v253 + 1u;
        unsigned v264 = ((unsigned*)local_memory)[v259];
        unsigned long long v265 = (unsigned long long)v264;
        unsigned v266 = ((unsigned*)local_memory)[v262];
        unsigned long long v267 = (unsigned long long)v266;
        unsigned long long v268 = v267 << 32ull;
        unsigned long long v269 = v265 | v268;
        double v270 = __longlong_as_double(v269);
        double v271 = v255 + v270;
        m8 = v271;
        m9 = v263;
      }
    } exit7:;
    double v272 = m8;
    bool v273 = v104 == 0u;
    m10 = v272;
    if (v273) {
      bool v274 = v0_overwrite == 0ull;
      if (v274) {
        double v275 = b1_total[0ull];
        double v276 = v275 + v272;
        m10 = v276;
      }
      double v277 = m10;
      b1_total[0ull] = v277;
    }
  } else {
    {
      m34_skipping = 0u;
      {
        unsigned v278 = blockDim.x;
        m35 = v278;
        unsigned long long v279 = (unsigned long long)v278;
        unsigned long long v280 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
        m36 = v280;
        unsigned v281 = threadIdx.x;
        m37 = v281;
        unsigned long long v282 = (unsigned long long)v281;
        unsigned long long v283 = v280 * v279;
        unsigned long long v284 = v283 + v282;
        unsigned long long v285 = v2_groups * v279;
        unsigned long long v286 = (unsigned long long)b0_value;
        unsigned long long v287 = v286 & 15ull;
        bool v288 = v287 == 0ull;
        unsigned long long v289 = v1_extent / 2ull;
        unsigned long long v290 = v288 ? v289 : 0ull;
        unsigned long long v291 = v290 * 2ull;
        unsigned long long v292 = v285 * 32ull;
        m17 = v284;
        {
          for (;;) {
            unsigned long long v293 = m17;
            bool v294 = v293 >= v290;
            if (v294) {
              goto exit8;
            }
            unsigned long long v295 = v293 + v292;
            m17 = v295;
            bool v296 = v295 < v290;
            unsigned long long v297 = v296 ? v295 : v290;
            m18 = v293;
            {
              for (;;) {
                unsigned long long v298 = m18;
                bool v299 = v298 >= v297;
                if (v299) {
                  goto exit9;
                }
                unsigned long long v300 = v298 + v285;
                m18 = v300;
                unsigned long long v301 = v298 * 2ull;
                *(sycl_vector<double, 2>*)m19_value = *(sycl_vector<double, 2>*)&b0_value[v301];
                double v302 = m0_total;
                double v303 = m19_value[0ull];
                double v304 = v302 + v303;
                m0_total = v304;
                double v305 = m0_total;
                double v306 = m19_value[1ull];
                double v307 = v305 + v306;
                m0_total = v307;
              }
            } exit9:;
            double v308 = m1_total;
            double v309 = m0_total;
            double v310 = v308 + v309;
            double v311 = v310 - v308;
            double v312 = v309 - v311;
            double v313 = fabs(v312);
            bool v314 = v313 < __longlong_as_double(0x7ff0000000000000ull);
            double v315 = v314 ? v312 : 0.0;
            m1_total = v310;
            m0_total = v315;
          }
        } exit8:;
        unsigned long long v316 = v291 + v284;
        unsigned long long v317 = v285 * 64ull;
        m20 = v316;
        {
          for (;;) {
            unsigned long long v318 = m20;
            bool v319 = v318 >= v1_extent;
            if (v319) {
              goto exit10;
            }
            unsigned long long v320 = v318 + v317;
            m20 = v320;
            bool v321 = v320 < v1_extent;
            unsigned long long v322 = v321 ? v320 : v1_extent;
            m21 = v318;
            {
              for (;;) {
                unsigned long long v323 = m21;
                bool v324 = v323 >= v322;
                if (v324) {
                  goto exit11;
                }
                unsigned long long v325 = v323 + v285;
                m21 = v325;
                unsigned long long v326_linear_id = (unsigned long long)v323;
                double v327 = m0_total;
                double v328 = b0_value[v326_linear_id];
                double v329 = v327 + v328;
                m0_total = v329;
              }
            } exit11:;
            double v330 = m1_total;
            double v331 = m0_total;
            double v332 = v330 + v331;
            double v333 = v332 - v330;
            double v334 = v331 - v333;
            double v335 = fabs(v334);
            bool v336 = v335 < __longlong_as_double(0x7ff0000000000000ull);
            double v337 = v336 ? v334 : 0.0;
            m1_total = v332;
            m0_total = v337;
          }
        } exit10:;
        double v338 = m1_total;
        double v339 = m0_total;
        double v340 = v338 + v339;
        unsigned v341 = warpSize;
        m38 = v341;
        bool v342 = v341 == 0u;
        if (v342) {
          b3_fault_codes[v4_fault_slot] = 1u;
          m34_skipping = 1u;
          goto exit12;
        }
        unsigned v343 = v281 / v341;
        m39 = v343;
        unsigned v344 = v343 * v341;
        unsigned v345 = v278 - v344;
        unsigned v346 = v281 % v341;
        m40 = v346;
        unsigned v347 = v278 % v341;
        bool v348 = v347 == 0u;
        bool v349 = v341 < v345;
        unsigned v350 = v349 ? v341 : v345;
        unsigned v351 = v348 ? v341 : v350;
        m41 = v351;
        m11 = v340;
        m12 = 1u;
      } exit12:;
      unsigned v352 = m38;
      m53 = v352;
      unsigned v353 = m39;
      unsigned v354 = m40;
      unsigned v355 = m41;
      unsigned v356 = m35;
      m54 = v356;
      unsigned long long v357 = m36;
      m55 = v357;
      unsigned v358 = m37;
      m56 = v358;
      {
        unsigned v359 = m34_skipping;
        bool v360 = v359 == 1u;
        bool v361 = __any(v360);
        if (v361) {
          m47_skipping = 1u;
          goto exit13;
        }
        {
          for (;;) {
            unsigned v362 = m34_skipping;
            bool v363 = v362 == 0u;
            bool v364 = !v363;
            {
              if (v364) {
                goto exit14;
              }
              unsigned v365 = m12;
              m42 = v365;
              bool v366 = v365 >= v352;
              if (v366) {
                m34_skipping = 3u;
                goto exit14;
              }
              double v367 = m11;
              m43 = v367;
              unsigned long long v368 = __double_as_longlong(v367);
              unsigned v369 = (unsigned)v368;
              m44 = v369;
              unsigned long long v370 = v368 >> 32ull;
              unsigned v371 = (unsigned)v370;
              m45 = v371;
              unsigned v372 = threadIdx.x % warpSize;
              unsigned v373 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              unsigned v374 = v372 + v365;
              bool v375 = v374 < v373;
              unsigned v376 = v375 ? v374 : v372;
              m46 = v376;
            } exit14:;
            unsigned v377 = m42;
            double v378 = m43;
            unsigned v379 = m44;
            unsigned v380 = m45;
            unsigned v381 = m46;
            unsigned v382 = m34_skipping;
            bool v383 = v382 == 3u;
            if (v383) {
              goto exit15;
            }
            unsigned v384 = __shfl(v379, v381);
            unsigned v385 = __shfl(v380, v381);
            unsigned long long v386 = (unsigned long long)v384;
            unsigned long long v387 = (unsigned long long)v385;
            unsigned long long v388 = v387 << 32ull;
            unsigned long long v389 = v386 | v388;
            double v390 = __longlong_as_double(v389);
            unsigned v391 = v354 + v377;
            bool v392 = v391 < v355;
            double v393 = v378 + v390;
            double v394 = v392 ? v393 : v378;
            unsigned v395 = v377 * 2u;
            m11 = v394;
            m12 = v395;
          }
        } exit15:;
      } exit16:;
      unsigned v396 = m34_skipping;
      bool v397 = v396 == 3u;
      if (v397) {
        m34_skipping = 0u;
      }
      double v398 = m11;
      bool v399 = v354 == 0u;
      unsigned v400 = m5_next_half;
      m57 = v400;
      bool v401 = v356 == 1u;
      unsigned v402 = v401 ? 0u : v356;
      unsigned v403 = v400 ^ v402;
      m5_next_half = v403;
      if (v399) {
        unsigned long long v404 = __double_as_longlong(v398);
        unsigned v405 = v353 * 2u;
        unsigned v406 = v400 + v405;
        unsigned v407 = (unsigned)v404;
        unsigned long long v408 = (unsigned long long)v406;
        unsigned long long v409 = v408 + 4ull;
        unsigned v410 = v406 + 1u;
        unsigned long long v411 = v404 >> 32ull;
        unsigned v412 = (unsigned)v411;
        unsigned long long v413 = (unsigned long long)v410;
        unsigned long long v414 = v413 + 4ull;
        ((unsigned*)local_memory)[v409] = v407;
        ((unsigned*)local_memory)[v414] = v412;
      }
    } exit13:;
    unsigned v415 = m53;
    unsigned v416 = m57;
    unsigned v417 = m54;
    unsigned long long v418 = m55;
    unsigned v419 = m56;
    unsigned v420 = m47_skipping;
    bool v421 = v420 == 1u;
    unsigned long long v422 = m48_flag;
    if (v421) {
      ((unsigned*)local_memory)[v422] = 1u;
    }
    __syncthreads();
    unsigned v423 = ((unsigned*)local_memory)[v422];
    bool v424 = v423 != 0u;
    if (v424) {
      return;
    }
    unsigned long long v425 = v422 ^ 1ull;
    m48_flag = v425;
    unsigned v426 = v417 - 1u;
    unsigned v427 = v426 / v415;
    unsigned v428 = v427 + 1u;
    bool v429 = v428 < 4u;
    if (v429) {
      unsigned long long v430 = (unsigned long long)v416;
      unsigned long long v431 = v430 + 4ull;
      unsigned v432 = v416 + 1u;
      unsigned long long v433 = (unsigned long long)v432;
      unsigned long long v434 = v433 + 4ull;
      unsigned v435 = ((unsigned*)local_memory)[v431];
      unsigned long long v436 = (unsigned long long)v435;
      unsigned v437 = ((unsigned*)local_memory)[v434];
      unsigned long long v438 = (unsigned long long)v437;
      unsigned long long v439 = v438 << 32ull;
      unsigned long long v440 = v436 | v439;
      double v441 = __longlong_as_double(v440);
      m13 = v441;
      m14 = 1u;
    } else {
      unsigned long long v442 = (unsigned long long)v416;
      unsigned long long v443 = v442 + 4ull;
      unsigned v444 = v416 + 1u;
      unsigned long long v445 = (unsigned long long)v444;
      unsigned long long v446 = v445 + 4ull;
      unsigned v447 = v416 + 2u;
      unsigned long long v448 = (unsigned long long)v447;
      unsigned long long v449 = v448 + 4ull;
      unsigned v450 = v447 + 1u;
      unsigned long long v451 = (unsigned long long)v450;
      unsigned long long v452 = v451 + 4ull;
      unsigned v453 = v416 + 4u;
      unsigned long long v454 = (unsigned long long)v453;
      unsigned long long v455 = v454 + 4ull;
      unsigned v456 = v453 + 1u;
      unsigned long long v457 = (unsigned long long)v456;
      unsigned long long v458 = v457 + 4ull;
      unsigned v459 = v416 + 6u;
      unsigned long long v460 = (unsigned long long)v459;
      unsigned long long v461 = v460 + 4ull;
      unsigned v462 = v459 + 1u;
      unsigned long long v463 = (unsigned long long)v462;
      unsigned long long v464 = v463 + 4ull;
      unsigned v465 = ((unsigned*)local_memory)[v443];
      unsigned long long v466 = (unsigned long long)v465;
      unsigned v467 = ((unsigned*)local_memory)[v446];
      unsigned long long v468 = (unsigned long long)v467;
      unsigned long long v469 = v468 << 32ull;
      unsigned long long v470 = v466 | v469;
      double v471 = __longlong_as_double(v470);
      unsigned v472 = ((unsigned*)local_memory)[v449];
      unsigned long long v473 = (unsigned long long)v472;
      unsigned v474 = ((unsigned*)local_memory)[v452];
      unsigned long long v475 = (unsigned long long)v474;
      unsigned long long v476 = v475 << 32ull;
      unsigned long long v477 = v473 | v476;
      double v478 = __longlong_as_double(v477);
      double v479 = v471 + v478;
      unsigned v480 = ((unsigned*)local_memory)[v455];
      unsigned long long v481 = (unsigned long long)v480;
      unsigned v482 = ((unsigned*)local_memory)[v458];
      unsigned long long v483 = (unsigned long long)v482;
      unsigned long long v484 = v483 << 32ull;
      unsigned long long v485 = v481 | v484;
      double v486 = __longlong_as_double(v485);
      unsigned v487 = ((unsigned*)local_memory)[v461];
      unsigned long long v488 = (unsigned long long)v487;
      unsigned v489 = ((unsigned*)local_memory)[v464];
      unsigned long long v490 = (unsigned long long)v489;
      unsigned long long v491 = v490 << 32ull;
      unsigned long long v492 = v488 | v491;
      double v493 = __longlong_as_double(v492);
      double v494 = v486 + v493;
      double v495 = v479 + v494;
      m13 = v495;
      m14 = 4u;
    }
    double v496 = m13;
    unsigned v497 = m14;
    m15 = v496;
    m16 = v497;
    {
      for (;;) {
        unsigned v498 = m16;
        unsigned v499 = v498 + 4u;
        bool v500 = v499 > v428;
        if (v500) {
          goto exit17;
        }
        double v501 = m15;
        unsigned v502 = 2u * v498;
        unsigned v503 = v416 + v502;
        unsigned long long v504 = (unsigned long long)v503;
        unsigned long long v505 = v504 + 4ull;
        unsigned v506 = v503 + 1u;
        unsigned long long v507 = (unsigned long long)v506;
        unsigned long long v508 = v507 + 4ull;
        unsigned v509 = v498 + 1u;
        unsigned v510 = 2u * v509;
        unsigned v511 = v416 + v510;
        unsigned long long v512 = (unsigned long long)v511;
        unsigned long long v513 = v512 + 4ull;
        unsigned v514 = v511 + 1u;
        unsigned long long v515 = (unsigned long long)v514;
        unsigned long long v516 = v515 + 4ull;
        unsigned v517 = v498 + 2u;
        unsigned v518 = 2u * v517;
        unsigned v519 = v416 + v518;
        unsigned long long v520 = (unsigned long long)v519;
        unsigned long long v521 = v520 + 4ull;
        unsigned v522 = v519 + 1u;
        unsigned long long v523 = (unsigned long long)v522;
        unsigned long long v524 = v523 + 4ull;
        unsigned v525 = v517 + 1u;
        unsigned v526 = 2u * v525;
        unsigned v527 = v416 + v526;
        unsigned long long v528 = (unsigned long long)v527;
        unsigned long long v529 = v528 + 4ull;
        unsigned v530 = v527 + 1u;
        unsigned long long v531 = (unsigned long long)v530;
        unsigned long long v532 = v531 + 4ull;
        unsigned v533 = ((unsigned*)local_memory)[v505];
        unsigned long long v534 = (unsigned long long)v533;
        unsigned v535 = ((unsigned*)local_memory)[v508];
        unsigned long long v536 = (unsigned long long)v535;
        unsigned long long v537 = v536 << 32ull;
        unsigned long long v538 = v534 | v537;
        double v539 = __longlong_as_double(v538);
        unsigned v540 = ((unsigned*)local_memory)[v513];
        unsigned long long v541 = (unsigned long long)v540;
        unsigned v542 = ((unsigned*)local_memory)[v516];
        unsigned long long v543 = (unsigned long long)v542;
        unsigned long long v544 = v543 << 32ull;
        unsigned long long v545 = v541 | v544;
        double v546 = __longlong_as_double(v545);
        double v547 = v539 + v546;
        unsigned v548 = ((unsigned*)local_memory)[v521];
        unsigned long long v549 = (unsigned long long)v548;
        unsigned v550 = ((unsigned*)local_memory)[v524];
        unsigned long long v551 = (unsigned long long)v550;
        unsigned long long v552 = v551 << 32ull;
        unsigned long long v553 = v549 | v552;
        double v554 = __longlong_as_double(v553);
        unsigned v555 = ((unsigned*)local_memory)[v529];
        unsigned long long v556 = (unsigned long long)v555;
        unsigned v557 = ((unsigned*)local_memory)[v532];
        unsigned long long v558 = (unsigned long long)v557;
        unsigned long long v559 = v558 << 32ull;
        unsigned long long v560 = v556 | v559;
        double v561 = __longlong_as_double(v560);
        double v562 = v554 + v561;
        double v563 = v547 + v562;
        double v564 = v501 + v563;
        m15 = v564;
        m16 = v499;
      }
    } exit17:;
    {
      for (;;) {
        unsigned v565 = m16;
        bool v566 = v565 >= v428;
        if (v566) {
          goto exit18;
        }
        double v567 = m15;
        unsigned v568 = 2u * v565;
        unsigned v569 = v416 + v568;
        unsigned long long v570 = (unsigned long long)v569;
        unsigned long long v571 = v570 + 4ull;
        unsigned v572 = v569 + 1u;
        unsigned long long v573 = (unsigned long long)v572;
        unsigned long long v574 = v573 + 4ull;
        unsigned v575 = v565 + 1u;
        unsigned v576 = ((unsigned*)local_memory)[v571];
        unsigned long long v577 = (unsigned long long)v576;
        unsigned v578 = ((unsigned*)local_memory)[v574];
        unsigned long long v579 = (unsigned long long)v578;
        unsigned long long v580 = v579 << 32ull;
        unsigned long long v581 = v577 | v580;
        double v582 = __longlong_as_double(v581);
        double v583 = v567 + v582;
        m15 = v583;
        m16 = v575;
      }
    } exit18:;
    double v584 = m15;
    bool v585 = v419 == 0u;
    if (v585) {
      unsigned long long v586 = __double_as_longlong(v584);
      b2_partial_results[v418] = v586;
    }
  }
}
