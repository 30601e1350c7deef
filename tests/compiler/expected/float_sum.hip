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
    unsigned v114 = v106 + v105;
    unsigned v115 = v114 - 1u;
    unsigned v116 = v115 / v105;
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
      #pragma unroll 4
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
    unsigned v253 = m9;
    unsigned v254 = v253 + 2u;
    bool v255 = v254 <= v116;
    if (v255) {
      double v256 = m8;
      unsigned v257 = 2u * v253;
      unsigned v258 = v107 + v257;
      unsigned long long v259 = (unsigned long long)v258;
      unsigned long long v260 = v259 + 4ull;
      unsigned v261 = v258 + 1u;
      unsigned long long v262 = (unsigned long long)v261;
      unsigned long long v263 = v262 + 4ull;
      unsigned v264 = v253 + 1u;
      unsigned v265 = 2u * v264;
      unsigned v266 = v107 + v265;
      unsigned long long v267 = (unsigned long long)v266;
      unsigned long long v268 = v267 + 4ull;
      unsigned v269 = v266 + 1u;
      unsigned long long v270 = (unsigned long long)v269;
      unsigned long long v271 = v270 + 4ull;
      unsigned v272 = ((unsigned*)local_memory)[v260];
      unsigned long long v273 = (unsigned long long)v272;
      unsigned v274 = ((unsigned*)local_memory)[v263];
      unsigned long long v275 = (unsigned long long)v274;
      unsigned long long v276 = v275 << 32ull;
      unsigned long long v277 = v273 | v276;
      double v278 = __longlong_as_double(v277);
      unsigned v279 = ((unsigned*)local_memory)[v268];
      unsigned long long v280 = (unsigned long long)v279;
      unsigned v281 = ((unsigned*)local_memory)[v271];
      unsigned long long v282 = (unsigned long long)v281;
      unsigned long long v283 = v282 << 32ull;
      unsigned long long v284 = v280 | v283;
      double v285 = __longlong_as_double(v284);
      double v286 = v278 + v285;
      double v287 = v256 + v286;
      m8 = v287;
      m9 = v254;
    }
    unsigned v288 = m9;
    bool v289 = v288 < v116;
    if (v289) {
      double v290 = m8;
      unsigned v291 = 2u * v288;
      unsigned v292 = v107 + v291;
      unsigned long long v293 = (unsigned long long)v292;
      unsigned long long v294 = v293 + 4ull;
      unsigned v295 = v292 + 1u;
      unsigned long long v296 = (unsigned long long)v295;
      unsigned long long v297 = v296 + 4ull;
      unsigned v298 = ((unsigned*)local_memory)[v294];
      unsigned long long v299 = (unsigned long long)v298;
      unsigned v300 = ((unsigned*)local_memory)[v297];
      unsigned long long v301 = (unsigned long long)v300;
      unsigned long long v302 = v301 << 32ull;
      unsigned long long v303 = v299 | v302;
      double v304 = __longlong_as_double(v303);
      double v305 = v290 + v304;
      m8 = v305;
    }
    double v306 = m8;
    bool v307 = v104 == 0u;
    m10 = v306;
    if (v307) {
      bool v308 = v0_overwrite == 0ull;
      if (v308) {
        double v309 = b1_total[0ull];
        double v310 = v309 + v306;
        m10 = v310;
      }
      double v311 = m10;
      b1_total[0ull] = v311;
    }
  } else {
    {
      m34_skipping = 0u;
      {
        unsigned v312 = blockDim.x;
        m35 = v312;
        unsigned long long v313 = (unsigned long long)v312;
        unsigned long long v314 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
        m36 = v314;
        unsigned v315 = threadIdx.x;
        m37 = v315;
        unsigned long long v316 = (unsigned long long)v315;
        unsigned long long v317 = v314 * v313;
        unsigned long long v318 = v317 + v316;
        unsigned long long v319 = v2_groups * v313;
        unsigned long long v320 = (unsigned long long)b0_value;
        unsigned long long v321 = v320 & 15ull;
        bool v322 = v321 == 0ull;
        unsigned long long v323 = v1_extent / 2ull;
        unsigned long long v324 = v322 ? v323 : 0ull;
        unsigned long long v325 = v324 * 2ull;
        unsigned long long v326 = v319 * 32ull;
        m17 = v318;
        {
          for (;;) {
            unsigned long long v327 = m17;
            bool v328 = v327 >= v324;
            if (v328) {
              goto exit7;
            }
            unsigned long long v329 = v327 + v326;
            m17 = v329;
            bool v330 = v329 < v324;
            unsigned long long v331 = v330 ? v329 : v324;
            m18 = v327;
            {
              for (;;) {
                unsigned long long v332 = m18;
                bool v333 = v332 >= v331;
                if (v333) {
                  goto exit8;
                }
                unsigned long long v334 = v332 + v319;
                m18 = v334;
                unsigned long long v335 = v332 * 2ull;
                *(sycl_vector<double, 2>*)m19_value = *(sycl_vector<double, 2>*)&b0_value[v335];
                double v336 = m0_total;
                double v337 = m19_value[0ull];
                double v338 = v336 + v337;
                m0_total = v338;
                double v339 = m0_total;
                double v340 = m19_value[1ull];
                double v341 = v339 + v340;
                m0_total = v341;
              }
            } exit8:;
            double v342 = m1_total;
            double v343 = m0_total;
            double v344 = v342 + v343;
            double v345 = v344 - v342;
            double v346 = v343 - v345;
            double v347 = fabs(v346);
            bool v348 = v347 < __longlong_as_double(0x7ff0000000000000ull);
            double v349 = v348 ? v346 : 0.0;
            m1_total = v344;
            m0_total = v349;
          }
        } exit7:;
        unsigned long long v350 = v325 + v318;
        unsigned long long v351 = v319 * 64ull;
        m20 = v350;
        {
          for (;;) {
            unsigned long long v352 = m20;
            bool v353 = v352 >= v1_extent;
            if (v353) {
              goto exit9;
            }
            unsigned long long v354 = v352 + v351;
            m20 = v354;
            bool v355 = v354 < v1_extent;
            unsigned long long v356 = v355 ? v354 : v1_extent;
            m21 = v352;
            {
              for (;;) {
                unsigned long long v357 = m21;
                bool v358 = v357 >= v356;
                if (v358) {
                  goto exit10;
                }
                unsigned long long v359 = v357 + v319;
                m21 = v359;
                unsigned long long v360_linear_id = (unsigned long long)v357;
                double v361 = m0_total;
                double v362 = b0_value[v360_linear_id];
                double v363 = v361 + v362;
                m0_total = v363;
              }
            } exit10:;
            double v364 = m1_total;
            double v365 = m0_total;
            double v366 = v364 + v365;
            double v367 = v366 - v364;
            double v368 = v365 - v367;
            double v369 = fabs(v368);
            bool v370 = v369 < __longlong_as_double(0x7ff0000000000000ull);
            double v371 = v370 ? v368 : 0.0;
            m1_total = v366;
            m0_total = v371;
          }
        } exit9:;
        double v372 = m1_total;
        double v373 = m0_total;
        double v374 = v372 + v373;
        unsigned v375 = warpSize;
        m38 = v375;
        bool v376 = v375 == 0u;
        if (v376) {
          b3_fault_codes[v4_fault_slot] = 1u;
          m34_skipping = 1u;
          goto exit11;
        }
        unsigned v377 = v315 / v375;
        m39 = v377;
        unsigned v378 = v377 * v375;
        unsigned v379 = v312 - v378;
        unsigned v380 = v315 % v375;
        m40 = v380;
        unsigned v381 = v312 % v375;
        bool v382 = v381 == 0u;
        bool v383 = v375 < v379;
        unsigned v384 = v383 ? v375 : v379;
        unsigned v385 = v382 ? v375 : v384;
        m41 = v385;
        m11 = v374;
        m12 = 1u;
      } exit11:;
      unsigned v386 = m38;
      m53 = v386;
      unsigned v387 = m39;
      unsigned v388 = m40;
      unsigned v389 = m41;
      unsigned v390 = m35;
      m54 = v390;
      unsigned long long v391 = m36;
      m55 = v391;
      unsigned v392 = m37;
      m56 = v392;
      {
        unsigned v393 = m34_skipping;
        bool v394 = v393 == 1u;
        bool v395 = __any(v394);
        if (v395) {
          m47_skipping = 1u;
          goto exit12;
        }
        {
          for (;;) {
            unsigned v396 = m34_skipping;
            bool v397 = v396 == 0u;
            bool v398 = !v397;
            {
              if (v398) {
                goto exit13;
              }
              unsigned v399 = m12;
              m42 = v399;
              bool v400 = v399 >= v386;
              if (v400) {
                m34_skipping = 3u;
                goto exit13;
              }
              double v401 = m11;
              m43 = v401;
              unsigned long long v402 = __double_as_longlong(v401);
              unsigned v403 = (unsigned)v402;
              m44 = v403;
              unsigned long long v404 = v402 >> 32ull;
              unsigned v405 = (unsigned)v404;
              m45 = v405;
              unsigned v406 = threadIdx.x % warpSize;
              unsigned v407 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              unsigned v408 = v406 + v399;
              bool v409 = v408 < v407;
              unsigned v410 = v409 ? v408 : v406;
              m46 = v410;
            } exit13:;
            unsigned v411 = m42;
            double v412 = m43;
            unsigned v413 = m44;
            unsigned v414 = m45;
            unsigned v415 = m46;
            unsigned v416 = m34_skipping;
            bool v417 = v416 == 3u;
            if (v417) {
              goto exit14;
            }
            unsigned v418 = __shfl(v413, v415);
            unsigned v419 = __shfl(v414, v415);
            unsigned long long v420 = (unsigned long long)v418;
            unsigned long long v421 = (unsigned long long)v419;
            unsigned long long v422 = v421 << 32ull;
            unsigned long long v423 = v420 | v422;
            double v424 = __longlong_as_double(v423);
            unsigned v425 = v388 + v411;
            bool v426 = v425 < v389;
            double v427 = v412 + v424;
            double v428 = v426 ? v427 : v412;
            unsigned v429 = v411 * 2u;
            m11 = v428;
            m12 = v429;
          }
        } exit14:;
      } exit15:;
      unsigned v430 = m34_skipping;
      bool v431 = v430 == 3u;
      if (v431) {
        m34_skipping = 0u;
      }
      double v432 = m11;
      bool v433 = v388 == 0u;
      unsigned v434 = m5_next_half;
      m57 = v434;
      bool v435 = v390 == 1u;
      unsigned v436 = v435 ? 0u : v390;
      unsigned v437 = v434 ^ v436;
      m5_next_half = v437;
      if (v433) {
        unsigned long long v438 = __double_as_longlong(v432);
        unsigned v439 = v387 * 2u;
        unsigned v440 = v434 + v439;
        unsigned v441 = (unsigned)v438;
        unsigned long long v442 = (unsigned long long)v440;
        unsigned long long v443 = v442 + 4ull;
        unsigned v444 = v440 + 1u;
        unsigned long long v445 = v438 >> 32ull;
        unsigned v446 = (unsigned)v445;
        unsigned long long v447 = (unsigned long long)v444;
        unsigned long long v448 = v447 + 4ull;
        ((unsigned*)local_memory)[v443] = v441;
        ((unsigned*)local_memory)[v448] = v446;
      }
    } exit12:;
    unsigned v449 = m53;
    unsigned v450 = m57;
    unsigned v451 = m54;
    unsigned long long v452 = m55;
    unsigned v453 = m56;
    unsigned v454 = m47_skipping;
    bool v455 = v454 == 1u;
    unsigned long long v456 = m48_flag;
    if (v455) {
      ((unsigned*)local_memory)[v456] = 1u;
    }
    __syncthreads();
    unsigned v457 = ((unsigned*)local_memory)[v456];
    bool v458 = v457 != 0u;
    if (v458) {
      return;
    }
    unsigned long long v459 = v456 ^ 1ull;
    m48_flag = v459;
    unsigned v460 = v451 + v449;
    unsigned v461 = v460 - 1u;
    unsigned v462 = v461 / v449;
    bool v463 = v462 < 4u;
    if (v463) {
      unsigned long long v464 = (unsigned long long)v450;
      unsigned long long v465 = v464 + 4ull;
      unsigned v466 = v450 + 1u;
      unsigned long long v467 = (unsigned long long)v466;
      unsigned long long v468 = v467 + 4ull;
      unsigned v469 = ((unsigned*)local_memory)[v465];
      unsigned long long v470 = (unsigned long long)v469;
      unsigned v471 = ((unsigned*)local_memory)[v468];
      unsigned long long v472 = (unsigned long long)v471;
      unsigned long long v473 = v472 << 32ull;
      unsigned long long v474 = v470 | v473;
      double v475 = __longlong_as_double(v474);
      m13 = v475;
      m14 = 1u;
    } else {
      unsigned long long v476 = (unsigned long long)v450;
      unsigned long long v477 = v476 + 4ull;
      unsigned v478 = v450 + 1u;
      unsigned long long v479 = (unsigned long long)v478;
      unsigned long long v480 = v479 + 4ull;
      unsigned v481 = v450 + 2u;
      unsigned long long v482 = (unsigned long long)v481;
      unsigned long long v483 = v482 + 4ull;
      unsigned v484 = v481 + 1u;
      unsigned long long v485 = (unsigned long long)v484;
      unsigned long long v486 = v485 + 4ull;
      unsigned v487 = v450 + 4u;
      unsigned long long v488 = (unsigned long long)v487;
      unsigned long long v489 = v488 + 4ull;
      unsigned v490 = v487 + 1u;
      unsigned long long v491 = (unsigned long long)v490;
      unsigned long long v492 = v491 + 4ull;
      unsigned v493 = v450 + 6u;
      unsigned long long v494 = (unsigned long long)v493;
      unsigned long long v495 = v494 + 4ull;
      unsigned v496 = v493 + 1u;
      unsigned long long v497 = (unsigned long long)v496;
      unsigned long long v498 = v497 + 4ull;
      unsigned v499 = ((unsigned*)local_memory)[v477];
      unsigned long long v500 = (unsigned long long)v499;
      unsigned v501 = ((unsigned*)local_memory)[v480];
      unsigned long long v502 = (unsigned long long)v501;
      unsigned long long v503 = v502 << 32ull;
      unsigned long long v504 = v500 | v503;
      double v505 = __longlong_as_double(v504);
      unsigned v506 = ((unsigned*)local_memory)[v483];
      unsigned long long v507 = (unsigned long long)v506;
      unsigned v508 = ((unsigned*)local_memory)[v486];
      unsigned long long v509 = (unsigned long long)v508;
      unsigned long long v510 = v509 << 32ull;
      unsigned long long v511 = v507 | v510;
      double v512 = __longlong_as_double(v511);
      double v513 = v505 + v512;
      unsigned v514 = ((unsigned*)local_memory)[v489];
      unsigned long long v515 = (unsigned long long)v514;
      unsigned v516 = ((unsigned*)local_memory)[v492];
      unsigned long long v517 = (unsigned long long)v516;
      unsigned long long v518 = v517 << 32ull;
      unsigned long long v519 = v515 | v518;
      double v520 = __longlong_as_double(v519);
      unsigned v521 = ((unsigned*)local_memory)[v495];
      unsigned long long v522 = (unsigned long long)v521;
      unsigned v523 = ((unsigned*)local_memory)[v498];
      unsigned long long v524 = (unsigned long long)v523;
      unsigned long long v525 = v524 << 32ull;
      unsigned long long v526 = v522 | v525;
      double v527 = __longlong_as_double(v526);
      double v528 = v520 + v527;
      double v529 = v513 + v528;
      m13 = v529;
      m14 = 4u;
    }
    double v530 = m13;
    unsigned v531 = m14;
    m15 = v530;
    m16 = v531;
    {
      #pragma unroll 4
      for (;;) {
        unsigned v532 = m16;
        unsigned v533 = v532 + 4u;
        bool v534 = v533 > v462;
        if (v534) {
          goto exit16;
        }
        double v535 = m15;
        unsigned v536 = 2u * v532;
        unsigned v537 = v450 + v536;
        unsigned long long v538 = (unsigned long long)v537;
        unsigned long long v539 = v538 + 4ull;
        unsigned v540 = v537 + 1u;
        unsigned long long v541 = (unsigned long long)v540;
        unsigned long long v542 = v541 + 4ull;
        unsigned v543 = v532 + 1u;
        unsigned v544 = 2u * v543;
        unsigned v545 = v450 + v544;
        unsigned long long v546 = (unsigned long long)v545;
        unsigned long long v547 = v546 + 4ull;
        unsigned v548 = v545 + 1u;
        unsigned long long v549 = (unsigned long long)v548;
        unsigned long long v550 = v549 + 4ull;
        unsigned v551 = v532 + 2u;
        unsigned v552 = 2u * v551;
        unsigned v553 = v450 + v552;
        unsigned long long v554 = (unsigned long long)v553;
        unsigned long long v555 = v554 + 4ull;
        unsigned v556 = v553 + 1u;
        unsigned long long v557 = (unsigned long long)v556;
        unsigned long long v558 = v557 + 4ull;
        unsigned v559 = v551 + 1u;
        unsigned v560 = 2u * v559;
        unsigned v561 = v450 + v560;
        unsigned long long v562 = (unsigned long long)v561;
        unsigned long long v563 = v562 + 4ull;
        unsigned v564 = v561 + 1u;
        unsigned long long v565 = (unsigned long long)v564;
        unsigned long long v566 = v565 + 4ull;
        unsigned v567 = ((unsigned*)local_memory)[v539];
        unsigned long long v568 = (unsigned long long)v567;
        unsigned v569 = ((unsigned*)local_memory)[v542];
        unsigned long long v570 = (unsigned long long)v569;
        unsigned long long v571 = v570 << 32ull;
        unsigned long long v572 = v568 | v571;
        double v573 = __longlong_as_double(v572);
        unsigned v574 = ((unsigned*)local_memory)[v547];
        unsigned long long v575 = (unsigned long long)v574;
        unsigned v576 = ((unsigned*)local_memory)[v550];
        unsigned long long v577 = (unsigned long long)v576;
        unsigned long long v578 = v577 << 32ull;
        unsigned long long v579 = v575 | v578;
        double v580 = __longlong_as_double(v579);
        double v581 = v573 + v580;
        unsigned v582 = ((unsigned*)local_memory)[v555];
        unsigned long long v583 = (unsigned long long)v582;
        unsigned v584 = ((unsigned*)local_memory)[v558];
        unsigned long long v585 = (unsigned long long)v584;
        unsigned long long v586 = v585 << 32ull;
        unsigned long long v587 = v583 | v586;
        double v588 = __longlong_as_double(v587);
        unsigned v589 = ((unsigned*)local_memory)[v563];
        unsigned long long v590 = (unsigned long long)v589;
        unsigned v591 = ((unsigned*)local_memory)[v566];
        unsigned long long v592 = (unsigned long long)v591;
        unsigned long long v593 = v592 << 32ull;
        unsigned long long v594 = v590 | v593;
        double v595 = __longlong_as_double(v594);
        double v596 = v588 + v595;
        double v597 = v581 + v596;
        double v598 = v535 + v597;
        m15 = v598;
        m16 = v533;
      }
    } exit16:;
    unsigned v599 = m16;
    unsigned v600 = v599 + 2u;
    bool v601 = v600 <= v462;
    if (v601) {
      double v602 = m15;
      unsigned v603 = 2u * v599;
      unsigned v604 = v450 + v603;
      unsigned long long v605 = (unsigned long long)v604;
      unsigned long long v606 = v605 + 4ull;
      unsigned v607 = v604 + 1u;
      unsigned long long v608 = (unsigned long long)v607;
      unsigned long long v609 = v608 + 4ull;
      unsigned v610 = v599 + 1u;
      unsigned v611 = 2u * v610;
      unsigned v612 = v450 + v611;
      unsigned long long v613 = (unsigned long long)v612;
      unsigned long long v614 = v613 + 4ull;
      unsigned v615 = v612 + 1u;
      unsigned long long v616 = (unsigned long long)v615;
      unsigned long long v617 = v616 + 4ull;
      unsigned v618 = ((unsigned*)local_memory)[v606];
      unsigned long long v619 = (unsigned long long)v618;
      unsigned v620 = ((unsigned*)local_memory)[v609];
      unsigned long long v621 = (unsigned long long)v620;
      unsigned long long v622 = v621 << 32ull;
      unsigned long long v623 = v619 | v622;
      double v624 = __longlong_as_double(v623);
      unsigned v625 = ((unsigned*)local_memory)[v614];
      unsigned long long v626 = (unsigned long long)v625;
      unsigned v627 = ((unsigned*)local_memory)[v617];
      unsigned long long v628 = (unsigned long long)v627;
      unsigned long long v629 = v628 << 32ull;
      unsigned long long v630 = v626 | v629;
      double v631 = __longlong_as_double(v630);
      double v632 = v624 + v631;
      double v633 = v602 + v632;
      m15 = v633;
      m16 = v600;
    }
    unsigned v634 = m16;
    bool v635 = v634 < v462;
    if (v635) {
      double v636 = m15;
      unsigned v637 = 2u * v634;
      unsigned v638 = v450 + v637;
      unsigned long long v639 = (unsigned long long)v638;
      unsigned long long v640 = v639 + 4ull;
      unsigned v641 = v638 + 1u;
      unsigned long long v642 = (unsigned long long)v641;
      unsigned long long v643 = v642 + 4ull;
      unsigned v644 = ((unsigned*)local_memory)[v640];
      unsigned long long v645 = (unsigned long long)v644;
      unsigned v646 = ((unsigned*)local_memory)[v643];
      unsigned long long v647 = (unsigned long long)v646;
      unsigned long long v648 = v647 << 32ull;
      unsigned long long v649 = v645 | v648;
      double v650 = __longlong_as_double(v649);
      double v651 = v636 + v650;
      m15 = v651;
    }
    double v652 = m15;
    bool v653 = v453 == 0u;
    if (v653) {
      unsigned long long v654 = __double_as_longlong(v652);
      b2_partial_results[v452] = v654;
    }
  }
}
