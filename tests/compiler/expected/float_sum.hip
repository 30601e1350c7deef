extern __shared__ __attribute__((aligned(16))) unsigned long long local_memory[];
template <class T, int N> struct __attribute__((may_alias)) alignas(sizeof(T) * N) sycl_vector { T elements[N]; };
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
  double m9 = 0;
  unsigned m10 = 0;
  double m11 = 0;
  unsigned m12 = 0;
  unsigned long long m13 = 0;
  unsigned long long m14 = 0;
  alignas(16) double m15_value[2];
  unsigned long long m16 = 0;
  unsigned long long m17 = 0;
  unsigned m18_skipping = 0;
  unsigned m19 = 0;
  unsigned m20 = 0;
  unsigned m21 = 0;
  unsigned m22 = 0;
  unsigned m23 = 0;
  unsigned m24 = 0;
  unsigned m25 = 0;
  double m26 = 0;
  unsigned m27 = 0;
  unsigned m28 = 0;
  unsigned m29 = 0;
  unsigned m30_skipping = 0;
  unsigned m31 = 0;
  unsigned long long m32 = 0;
  unsigned m33 = 0;
  unsigned m34 = 0;
  unsigned m35 = 0;
  unsigned m36 = 0;
  unsigned m37 = 0;
  unsigned m38 = 0;
  double m39 = 0;
  unsigned m40 = 0;
  unsigned m41 = 0;
  unsigned m42 = 0;
  unsigned m43_skipping = 0;
  unsigned long long m44_flag = 0;
  unsigned m45 = 0;
  unsigned m46 = 0;
  unsigned m47 = 0;
  unsigned m48 = 0;
  unsigned m49 = 0;
  unsigned m50 = 0;
  unsigned long long m51 = 0;
  unsigned m52 = 0;
  unsigned m53 = 0;
  unsigned v5 = threadIdx.x;
  bool v6 = v5 == 0u;
  if (v6) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m43_skipping = 0u;
  bool v7 = v3_is_second != 0ull;
  m0_total = 0.0;
  if (v7) {
    {
      m18_skipping = 0u;
      {
        unsigned v8 = threadIdx.x;
        m19 = v8;
        unsigned long long v9 = (unsigned long long)v8;
        m2 = v9;
        {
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
        m20 = v30;
        unsigned v31 = blockDim.x;
        m21 = v31;
        bool v32 = v30 == 0u;
        if (v32) {
          b3_fault_codes[v4_fault_slot] = 1u;
          m18_skipping = 1u;
          goto exit1;
        }
        unsigned v33 = v8 / v30;
        m22 = v33;
        unsigned v34 = v33 * v30;
        unsigned v35 = v31 - v34;
        unsigned v36 = v8 % v30;
        m23 = v36;
        unsigned v37 = v31 % v30;
        bool v38 = v37 == 0u;
        bool v39 = v30 < v35;
        unsigned v40 = v39 ? v30 : v35;
        unsigned v41 = v38 ? v30 : v40;
        m24 = v41;
        m3 = v29;
        m4 = 1u;
      } exit1:;
      unsigned v42 = m19;
      m45 = v42;
      unsigned v43 = m20;
      m46 = v43;
      unsigned v44 = m21;
      m47 = v44;
      unsigned v45 = m22;
      unsigned v46 = m23;
      unsigned v47 = m24;
      {
        unsigned v48 = m18_skipping;
        bool v49 = v48 == 1u;
        bool v50 = __any(v49);
        if (v50) {
          m43_skipping = 1u;
          goto exit2;
        }
        {
          for (;;) {
            unsigned v51 = m18_skipping;
            bool v52 = v51 == 0u;
            bool v53 = !v52;
            {
              if (v53) {
                goto exit3;
              }
              unsigned v54 = m4;
              m25 = v54;
              bool v55 = v54 >= v43;
              if (v55) {
                m18_skipping = 3u;
                goto exit3;
              }
              double v56 = m3;
              m26 = v56;
              unsigned long long v57 = __double_as_longlong(v56);
              unsigned v58 = (unsigned)v57;
              m27 = v58;
              unsigned long long v59 = v57 >> 32ull;
              unsigned v60 = (unsigned)v59;
              m28 = v60;
              unsigned v61 = threadIdx.x % warpSize;
              unsigned v62 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              unsigned v63 = v61 + v54;
              bool v64 = v63 < v62;
              unsigned v65 = v64 ? v63 : v61;
              m29 = v65;
            } exit3:;
            unsigned v66 = m25;
            double v67 = m26;
            unsigned v68 = m27;
            unsigned v69 = m28;
            unsigned v70 = m29;
            unsigned v71 = m18_skipping;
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
      unsigned v85 = m18_skipping;
      bool v86 = v85 == 3u;
      if (v86) {
        m18_skipping = 0u;
      }
      double v87 = m3;
      bool v88 = v46 == 0u;
      unsigned v89 = m5_next_half;
      m48 = v89;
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
    unsigned v104 = m45;
    unsigned v105 = m46;
    unsigned v106 = m47;
    unsigned v107 = m48;
    unsigned v108 = m43_skipping;
    bool v109 = v108 == 1u;
    unsigned long long v110 = m44_flag;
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
    m44_flag = v113;
    unsigned v114 = v106 + v105;
    unsigned v115 = v114 - 1u;
    unsigned long long v116 = (unsigned long long)v107;
    unsigned long long v117 = v116 + 4ull;
    unsigned long long v118 = v116 + 1ull;
    unsigned long long v119 = v118 + 4ull;
    unsigned v120 = v115 / v105;
    unsigned v121 = ((unsigned*)local_memory)[v117];
    unsigned long long v122 = (unsigned long long)v121;
    unsigned v123 = ((unsigned*)local_memory)[v119];
    unsigned long long v124 = (unsigned long long)v123;
    unsigned long long v125 = v124 << 32ull;
    unsigned long long v126 = v122 | v125;
    double v127 = __longlong_as_double(v126);
    m6 = v127;
    m7 = 0u;
    {
      #pragma unroll 4
      for (;;) {
        unsigned v128 = m7;
        unsigned v129 = v128 + 4u;
        bool v130 = v129 > v120;
        if (v130) {
          goto exit6;
        }
        unsigned long long v131 = (unsigned long long)v128;
        unsigned long long v132 = 2ull * v131;
        unsigned long long v133 = v116 + v132;
        unsigned long long v134 = v133 + 4ull;
        unsigned long long v135 = v133 + 1ull;
        unsigned long long v136 = v135 + 4ull;
        unsigned v137 = v128 + 1u;
        unsigned long long v138 = (unsigned long long)v137;
        unsigned long long v139 = 2ull * v138;
        unsigned long long v140 = v116 + v139;
        unsigned long long v141 = v140 + 4ull;
        unsigned long long v142 = v140 + 1ull;
        unsigned long long v143 = v142 + 4ull;
        unsigned v144 = v128 + 2u;
        unsigned long long v145 = (unsigned long long)v144;
        unsigned long long v146 = 2ull * v145;
        unsigned long long v147 = v116 + v146;
        unsigned long long v148 = v147 + 4ull;
        unsigned long long v149 = v147 + 1ull;
        unsigned long long v150 = v149 + 4ull;
        unsigned v151 = v144 + 1u;
        unsigned long long v152 = (unsigned long long)v151;
        unsigned long long v153 = 2ull * v152;
        unsigned long long v154 = v116 + v153;
        unsigned long long v155 = v154 + 4ull;
        unsigned long long v156 = v154 + 1ull;
        unsigned long long v157 = v156 + 4ull;
        bool v158 = v128 == 0u;
        double v159 = m6;
        unsigned v160 = ((unsigned*)local_memory)[v134];
        unsigned long long v161 = (unsigned long long)v160;
        unsigned v162 = ((unsigned*)local_memory)[v136];
        unsigned long long v163 = (unsigned long long)v162;
        unsigned long long v164 = v163 << 32ull;
        unsigned long long v165 = v161 | v164;
        double v166 = __longlong_as_double(v165);
        unsigned v167 = ((unsigned*)local_memory)[v141];
        unsigned long long v168 = (unsigned long long)v167;
        unsigned v169 = ((unsigned*)local_memory)[v143];
        unsigned long long v170 = (unsigned long long)v169;
        unsigned long long v171 = v170 << 32ull;
        unsigned long long v172 = v168 | v171;
        double v173 = __longlong_as_double(v172);
        double v174 = v166 + v173;
        unsigned v175 = ((unsigned*)local_memory)[v148];
        unsigned long long v176 = (unsigned long long)v175;
        unsigned v177 = ((unsigned*)local_memory)[v150];
        unsigned long long v178 = (unsigned long long)v177;
        unsigned long long v179 = v178 << 32ull;
        unsigned long long v180 = v176 | v179;
        double v181 = __longlong_as_double(v180);
        unsigned v182 = ((unsigned*)local_memory)[v155];
        unsigned long long v183 = (unsigned long long)v182;
        unsigned v184 = ((unsigned*)local_memory)[v157];
        unsigned long long v185 = (unsigned long long)v184;
        unsigned long long v186 = v185 << 32ull;
        unsigned long long v187 = v183 | v186;
        double v188 = __longlong_as_double(v187);
        double v189 = v181 + v188;
        double v190 = v174 + v189;
        double v191 = v159 + v190;
        double v192 = v158 ? v190 : v191;
        m6 = v192;
        m7 = v129;
      }
    } exit6:;
    unsigned v193 = m7;
    bool v194 = 1u < v193;
    unsigned v195 = v194 ? v193 : 1u;
    unsigned v196 = v195 + 2u;
    bool v197 = v196 <= v120;
    m7 = v195;
    if (v197) {
      double v198 = m6;
      unsigned long long v199 = (unsigned long long)v195;
      unsigned long long v200 = 2ull * v199;
      unsigned long long v201 = v116 + v200;
      unsigned long long v202 = v201 + 4ull;
      unsigned long long v203 = v201 + 1ull;
      unsigned long long v204 = v203 + 4ull;
      unsigned v205 = v195 + 1u;
      unsigned long long v206 = (unsigned long long)v205;
      unsigned long long v207 = 2ull * v206;
      unsigned long long v208 = v116 + v207;
      unsigned long long v209 = v208 + 4ull;
      unsigned long long v210 = v208 + 1ull;
      unsigned long long v211 = v210 + 4ull;
      unsigned v212 = ((unsigned*)local_memory)[v202];
      unsigned long long v213 = (unsigned long long)v212;
      unsigned v214 = ((unsigned*)local_memory)[v204];
      unsigned long long v215 = (unsigned long long)v214;
      unsigned long long v216 = v215 << 32ull;
      unsigned long long v217 = v213 | v216;
      double v218 = __longlong_as_double(v217);
      unsigned v219 = ((unsigned*)local_memory)[v209];
      unsigned long long v220 = (unsigned long long)v219;
      unsigned v221 = ((unsigned*)local_memory)[v211];
      unsigned long long v222 = (unsigned long long)v221;
      unsigned long long v223 = v222 << 32ull;
      unsigned long long v224 = v220 | v223;
      double v225 = __longlong_as_double(v224);
      double v226 = v218 + v225;
      double v227 = v198 + v226;
      m6 = v227;
      m7 = v196;
    }
    unsigned v228 = m7;
    bool v229 = v228 < v120;
    if (v229) {
      double v230 = m6;
      unsigned long long v231 = (unsigned long long)v228;
      unsigned long long v232 = 2ull * v231;
      unsigned long long v233 = v116 + v232;
      unsigned long long v234 = v233 + 4ull;
      unsigned long long v235 = v233 + 1ull;
      unsigned long long v236 = v235 + 4ull;
      unsigned v237 = ((unsigned*)local_memory)[v234];
      unsigned long long v238 = (unsigned long long)v237;
      unsigned v239 = ((unsigned*)local_memory)[v236];
      unsigned long long v240 = (unsigned long long)v239;
      unsigned long long v241 = v240 << 32ull;
      unsigned long long v242 = v238 | v241;
      double v243 = __longlong_as_double(v242);
      double v244 = v230 + v243;
      m6 = v244;
    }
    double v245 = m6;
    bool v246 = v104 == 0u;
    m8 = v245;
    if (v246) {
      bool v247 = v0_overwrite == 0ull;
      if (v247) {
        double v248 = b1_total[0ull];
        double v249 = v248 + v245;
        m8 = v249;
      }
      double v250 = m8;
      b1_total[0ull] = v250;
    }
  } else {
    {
      m30_skipping = 0u;
      {
        unsigned v251 = blockDim.x;
        m31 = v251;
        unsigned long long v252 = (unsigned long long)v251;
        unsigned long long v253 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
        m32 = v253;
        unsigned v254 = threadIdx.x;
        m33 = v254;
        unsigned long long v255 = (unsigned long long)v254;
        unsigned long long v256 = v253 * v252;
        unsigned long long v257 = v256 + v255;
        unsigned long long v258 = v2_groups * v252;
        unsigned long long v259 = (unsigned long long)b0_value;
        unsigned long long v260 = v259 & 15ull;
        bool v261 = v260 == 0ull;
        unsigned long long v262 = v1_extent / 2ull;
        unsigned long long v263 = v261 ? v262 : 0ull;
        unsigned long long v264 = v263 * 2ull;
        unsigned long long v265 = v258 * 32ull;
        m13 = v257;
        {
          for (;;) {
            unsigned long long v266 = m13;
            bool v267 = v266 >= v263;
            if (v267) {
              goto exit7;
            }
            unsigned long long v268 = v266 + v265;
            m13 = v268;
            bool v269 = v268 < v263;
            unsigned long long v270 = v269 ? v268 : v263;
            m14 = v266;
            {
              for (;;) {
                unsigned long long v271 = m14;
                bool v272 = v271 >= v270;
                if (v272) {
                  goto exit8;
                }
                unsigned long long v273 = v271 + v258;
                m14 = v273;
                unsigned long long v274 = v271 * 2ull;
                *(sycl_vector<double, 2>*)m15_value = *(sycl_vector<double, 2>*)&b0_value[v274];
                double v275 = m0_total;
                double v276 = m15_value[0ull];
                double v277 = v275 + v276;
                m0_total = v277;
                double v278 = m0_total;
                double v279 = m15_value[1ull];
                double v280 = v278 + v279;
                m0_total = v280;
              }
            } exit8:;
            double v281 = m1_total;
            double v282 = m0_total;
            double v283 = v281 + v282;
            double v284 = v283 - v281;
            double v285 = v282 - v284;
            double v286 = fabs(v285);
            bool v287 = v286 < __longlong_as_double(0x7ff0000000000000ull);
            double v288 = v287 ? v285 : 0.0;
            m1_total = v283;
            m0_total = v288;
          }
        } exit7:;
        unsigned long long v289 = v264 + v257;
        unsigned long long v290 = v258 * 64ull;
        m16 = v289;
        {
          for (;;) {
            unsigned long long v291 = m16;
            bool v292 = v291 >= v1_extent;
            if (v292) {
              goto exit9;
            }
            unsigned long long v293 = v291 + v290;
            m16 = v293;
            bool v294 = v293 < v1_extent;
            unsigned long long v295 = v294 ? v293 : v1_extent;
            m17 = v291;
            {
              for (;;) {
                unsigned long long v296 = m17;
                bool v297 = v296 >= v295;
                if (v297) {
                  goto exit10;
                }
                unsigned long long v298 = v296 + v258;
                m17 = v298;
                unsigned long long v299_linear_id = (unsigned long long)v296;
                double v300 = m0_total;
                double v301 = b0_value[v299_linear_id];
                double v302 = v300 + v301;
                m0_total = v302;
              }
            } exit10:;
            double v303 = m1_total;
            double v304 = m0_total;
            double v305 = v303 + v304;
            double v306 = v305 - v303;
            double v307 = v304 - v306;
            double v308 = fabs(v307);
            bool v309 = v308 < __longlong_as_double(0x7ff0000000000000ull);
            double v310 = v309 ? v307 : 0.0;
            m1_total = v305;
            m0_total = v310;
          }
        } exit9:;
        double v311 = m1_total;
        double v312 = m0_total;
        double v313 = v311 + v312;
        unsigned v314 = warpSize;
        m34 = v314;
        bool v315 = v314 == 0u;
        if (v315) {
          b3_fault_codes[v4_fault_slot] = 1u;
          m30_skipping = 1u;
          goto exit11;
        }
        unsigned v316 = v254 / v314;
        m35 = v316;
        unsigned v317 = v316 * v314;
        unsigned v318 = v251 - v317;
        unsigned v319 = v254 % v314;
        m36 = v319;
        unsigned v320 = v251 % v314;
        bool v321 = v320 == 0u;
        bool v322 = v314 < v318;
        unsigned v323 = v322 ? v314 : v318;
        unsigned v324 = v321 ? v314 : v323;
        m37 = v324;
        m9 = v313;
        m10 = 1u;
      } exit11:;
      unsigned v325 = m34;
      m49 = v325;
      unsigned v326 = m35;
      unsigned v327 = m36;
      unsigned v328 = m37;
      unsigned v329 = m31;
      m50 = v329;
      unsigned long long v330 = m32;
      m51 = v330;
      unsigned v331 = m33;
      m52 = v331;
      {
        unsigned v332 = m30_skipping;
        bool v333 = v332 == 1u;
        bool v334 = __any(v333);
        if (v334) {
          m43_skipping = 1u;
          goto exit12;
        }
        {
          for (;;) {
            unsigned v335 = m30_skipping;
            bool v336 = v335 == 0u;
            bool v337 = !v336;
            {
              if (v337) {
                goto exit13;
              }
              unsigned v338 = m10;
              m38 = v338;
              bool v339 = v338 >= v325;
              if (v339) {
                m30_skipping = 3u;
                goto exit13;
              }
              double v340 = m9;
              m39 = v340;
              unsigned long long v341 = __double_as_longlong(v340);
              unsigned v342 = (unsigned)v341;
              m40 = v342;
              unsigned long long v343 = v341 >> 32ull;
              unsigned v344 = (unsigned)v343;
              m41 = v344;
              unsigned v345 = threadIdx.x % warpSize;
              unsigned v346 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              unsigned v347 = v345 + v338;
              bool v348 = v347 < v346;
              unsigned v349 = v348 ? v347 : v345;
              m42 = v349;
            } exit13:;
            unsigned v350 = m38;
            double v351 = m39;
            unsigned v352 = m40;
            unsigned v353 = m41;
            unsigned v354 = m42;
            unsigned v355 = m30_skipping;
            bool v356 = v355 == 3u;
            if (v356) {
              goto exit14;
            }
            unsigned v357 = __shfl(v352, v354);
            unsigned v358 = __shfl(v353, v354);
            unsigned long long v359 = (unsigned long long)v357;
            unsigned long long v360 = (unsigned long long)v358;
            unsigned long long v361 = v360 << 32ull;
            unsigned long long v362 = v359 | v361;
            double v363 = __longlong_as_double(v362);
            unsigned v364 = v327 + v350;
            bool v365 = v364 < v328;
            double v366 = v351 + v363;
            double v367 = v365 ? v366 : v351;
            unsigned v368 = v350 * 2u;
            m9 = v367;
            m10 = v368;
          }
        } exit14:;
      } exit15:;
      unsigned v369 = m30_skipping;
      bool v370 = v369 == 3u;
      if (v370) {
        m30_skipping = 0u;
      }
      double v371 = m9;
      bool v372 = v327 == 0u;
      unsigned v373 = m5_next_half;
      m53 = v373;
      bool v374 = v329 == 1u;
      unsigned v375 = v374 ? 0u : v329;
      unsigned v376 = v373 ^ v375;
      m5_next_half = v376;
      if (v372) {
        unsigned long long v377 = __double_as_longlong(v371);
        unsigned v378 = v326 * 2u;
        unsigned v379 = v373 + v378;
        unsigned v380 = (unsigned)v377;
        unsigned long long v381 = (unsigned long long)v379;
        unsigned long long v382 = v381 + 4ull;
        unsigned v383 = v379 + 1u;
        unsigned long long v384 = v377 >> 32ull;
        unsigned v385 = (unsigned)v384;
        unsigned long long v386 = (unsigned long long)v383;
        unsigned long long v387 = v386 + 4ull;
        ((unsigned*)local_memory)[v382] = v380;
        ((unsigned*)local_memory)[v387] = v385;
      }
    } exit12:;
    unsigned v388 = m49;
    unsigned v389 = m53;
    unsigned v390 = m50;
    unsigned long long v391 = m51;
    unsigned v392 = m52;
    unsigned v393 = m43_skipping;
    bool v394 = v393 == 1u;
    unsigned long long v395 = m44_flag;
    if (v394) {
      ((unsigned*)local_memory)[v395] = 1u;
    }
    __syncthreads();
    unsigned v396 = ((unsigned*)local_memory)[v395];
    bool v397 = v396 != 0u;
    if (v397) {
      return;
    }
    unsigned long long v398 = v395 ^ 1ull;
    m44_flag = v398;
    unsigned v399 = v390 + v388;
    unsigned v400 = v399 - 1u;
    unsigned long long v401 = (unsigned long long)v389;
    unsigned long long v402 = v401 + 4ull;
    unsigned long long v403 = v401 + 1ull;
    unsigned long long v404 = v403 + 4ull;
    unsigned v405 = v400 / v388;
    unsigned v406 = ((unsigned*)local_memory)[v402];
    unsigned long long v407 = (unsigned long long)v406;
    unsigned v408 = ((unsigned*)local_memory)[v404];
    unsigned long long v409 = (unsigned long long)v408;
    unsigned long long v410 = v409 << 32ull;
    unsigned long long v411 = v407 | v410;
    double v412 = __longlong_as_double(v411);
    m11 = v412;
    m12 = 0u;
    {
      #pragma unroll 4
      for (;;) {
        unsigned v413 = m12;
        unsigned v414 = v413 + 4u;
        bool v415 = v414 > v405;
        if (v415) {
          goto exit16;
        }
        unsigned long long v416 = (unsigned long long)v413;
        unsigned long long v417 = 2ull * v416;
        unsigned long long v418 = v401 + v417;
        unsigned long long v419 = v418 + 4ull;
        unsigned long long v420 = v418 + 1ull;
        unsigned long long v421 = v420 + 4ull;
        unsigned v422 = v413 + 1u;
        unsigned long long v423 = (unsigned long long)v422;
        unsigned long long v424 = 2ull * v423;
        unsigned long long v425 = v401 + v424;
        unsigned long long v426 = v425 + 4ull;
        unsigned long long v427 = v425 + 1ull;
        unsigned long long v428 = v427 + 4ull;
        unsigned v429 = v413 + 2u;
        unsigned long long v430 = (unsigned long long)v429;
        unsigned long long v431 = 2ull * v430;
        unsigned long long v432 = v401 + v431;
        unsigned long long v433 = v432 + 4ull;
        unsigned long long v434 = v432 + 1ull;
        unsigned long long v435 = v434 + 4ull;
        unsigned v436 = v429 + 1u;
        unsigned long long v437 = (unsigned long long)v436;
        unsigned long long v438 = 2ull * v437;
        unsigned long long v439 = v401 + v438;
        unsigned long long v440 = v439 + 4ull;
        unsigned long long v441 = v439 + 1ull;
        unsigned long long v442 = v441 + 4ull;
        bool v443 = v413 == 0u;
        double v444 = m11;
        unsigned v445 = ((unsigned*)local_memory)[v419];
        unsigned long long v446 = (unsigned long long)v445;
        unsigned v447 = ((unsigned*)local_memory)[v421];
        unsigned long long v448 = (unsigned long long)v447;
        unsigned long long v449 = v448 << 32ull;
        unsigned long long v450 = v446 | v449;
        double v451 = __longlong_as_double(v450);
        unsigned v452 = ((unsigned*)local_memory)[v426];
        unsigned long long v453 = (unsigned long long)v452;
        unsigned v454 = ((unsigned*)local_memory)[v428];
        unsigned long long v455 = (unsigned long long)v454;
        unsigned long long v456 = v455 << 32ull;
        unsigned long long v457 = v453 | v456;
        double v458 = __longlong_as_double(v457);
        double v459 = v451 + v458;
        unsigned v460 = ((unsigned*)local_memory)[v433];
        unsigned long long v461 = (unsigned long long)v460;
        unsigned v462 = ((unsigned*)local_memory)[v435];
        unsigned long long v463 = (unsigned long long)v462;
        unsigned long long v464 = v463 << 32ull;
        unsigned long long v465 = v461 | v464;
        double v466 = __longlong_as_double(v465);
        unsigned v467 = ((unsigned*)local_memory)[v440];
        unsigned long long v468 = (unsigned long long)v467;
        unsigned v469 = ((unsigned*)local_memory)[v442];
        unsigned long long v470 = (unsigned long long)v469;
        unsigned long long v471 = v470 << 32ull;
        unsigned long long v472 = v468 | v471;
        double v473 = __longlong_as_double(v472);
        double v474 = v466 + v473;
        double v475 = v459 + v474;
        double v476 = v444 + v475;
        double v477 = v443 ? v475 : v476;
        m11 = v477;
        m12 = v414;
      }
    } exit16:;
    unsigned v478 = m12;
    bool v479 = 1u < v478;
    unsigned v480 = v479 ? v478 : 1u;
    unsigned v481 = v480 + 2u;
    bool v482 = v481 <= v405;
    m12 = v480;
    if (v482) {
      double v483 = m11;
      unsigned long long v484 = (unsigned long long)v480;
      unsigned long long v485 = 2ull * v484;
      unsigned long long v486 = v401 + v485;
      unsigned long long v487 = v486 + 4ull;
      unsigned long long v488 = v486 + 1ull;
      unsigned long long v489 = v488 + 4ull;
      unsigned v490 = v480 + 1u;
      unsigned long long v491 = (unsigned long long)v490;
      unsigned long long v492 = 2ull * v491;
      unsigned long long v493 = v401 + v492;
      unsigned long long v494 = v493 + 4ull;
      unsigned long long v495 = v493 + 1ull;
      unsigned long long v496 = v495 + 4ull;
      unsigned v497 = ((unsigned*)local_memory)[v487];
      unsigned long long v498 = (unsigned long long)v497;
      unsigned v499 = ((unsigned*)local_memory)[v489];
      unsigned long long v500 = (unsigned long long)v499;
      unsigned long long v501 = v500 << 32ull;
      unsigned long long v502 = v498 | v501;
      double v503 = __longlong_as_double(v502);
      unsigned v504 = ((unsigned*)local_memory)[v494];
      unsigned long long v505 = (unsigned long long)v504;
      unsigned v506 = ((unsigned*)local_memory)[v496];
      unsigned long long v507 = (unsigned long long)v506;
      unsigned long long v508 = v507 << 32ull;
      unsigned long long v509 = v505 | v508;
      double v510 = __longlong_as_double(v509);
      double v511 = v503 + v510;
      double v512 = v483 + v511;
      m11 = v512;
      m12 = v481;
    }
    unsigned v513 = m12;
    bool v514 = v513 < v405;
    if (v514) {
      double v515 = m11;
      unsigned long long v516 = (unsigned long long)v513;
      unsigned long long v517 = 2ull * v516;
      unsigned long long v518 = v401 + v517;
      unsigned long long v519 = v518 + 4ull;
      unsigned long long v520 = v518 + 1ull;
      unsigned long long v521 = v520 + 4ull;
      unsigned v522 = ((unsigned*)local_memory)[v519];
      unsigned long long v523 = (unsigned long long)v522;
      unsigned v524 = ((unsigned*)local_memory)[v521];
      unsigned long long v525 = (unsigned long long)v524;
      unsigned long long v526 = v525 << 32ull;
      unsigned long long v527 = v523 | v526;
      double v528 = __longlong_as_double(v527);
      double v529 = v515 + v528;
      m11 = v529;
    }
    double v530 = m11;
    bool v531 = v392 == 0u;
    if (v531) {
      unsigned long long v532 = __double_as_longlong(v530);
      b2_partial_results[v391] = v532;
    }
  }
}
