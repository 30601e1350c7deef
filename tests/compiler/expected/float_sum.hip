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
  unsigned m5 = 0;
  unsigned m6_next_half = 0;
  double m7 = 0;
  unsigned m8 = 0;
  double m9 = 0;
  unsigned m10 = 0;
  double m11 = 0;
  double m12 = 0;
  double m13 = 0;
  unsigned m14 = 0;
  unsigned m15 = 0;
  double m16 = 0;
  unsigned m17 = 0;
  double m18 = 0;
  unsigned m19 = 0;
  double m20 = 0;
  unsigned long long m21 = 0;
  unsigned long long m22 = 0;
  alignas(16) double m23_value[2];
  unsigned long long m24 = 0;
  unsigned long long m25 = 0;
  unsigned m26_skipping = 0;
  unsigned m27 = 0;
  unsigned m28 = 0;
  bool m29 = 0;
  unsigned m30 = 0;
  unsigned m31_skipping = 0;
  unsigned long long m32 = 0;
  unsigned m33 = 0;
  unsigned m34 = 0;
  bool m35 = 0;
  unsigned m36 = 0;
  unsigned m37_skipping = 0;
  unsigned long long m38_flag = 0;
  unsigned m39 = 0;
  unsigned long long m40 = 0;
  unsigned m41 = 0;
  unsigned v5 = threadIdx.x;
  bool v6 = v5 == 0u;
  if (v6) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m37_skipping = 0u;
  bool v7 = v3_is_second != 0ull;
  m0_total = 0.0;
  if (v7) {
    {
      m26_skipping = 0u;
      {
        unsigned v8 = threadIdx.x;
        unsigned long long v9 = (unsigned long long)v8;
        m2 = v9;
        {
          for (;;) {
            unsigned long long v10 = m2;
            bool v11 = v10 < v2_groups;
            if (v11) {
              unsigned long long v12 = m2;
              double v13 = m0_total;
              unsigned v14 = blockDim.x;
              unsigned long long v15 = (unsigned long long)v14;
              unsigned long long v16 = m2;
              unsigned long long v17 = v16 + v15;
              unsigned long long v18 = b2_partial_results[v12];
              double v19 = __longlong_as_double(v18);
              double v20 = v13 + v19;
              m0_total = v20;
              double v21 = m1_total;
              double v22 = m0_total;
              double v23 = v21 + v22;
              double v24 = v23 - v21;
              double v25 = v22 - v24;
              double v26 = fabs(v25);
              bool v27 = v26 < __longlong_as_double(0x7ff0000000000000ull);
              double v28 = v27 ? v25 : 0.0;
              m1_total = v23;
              m0_total = v28;
              m2 = v17;
            } else {
              goto exit0;
            }
          }
        } exit0:;
        double v29 = m1_total;
        double v30 = m0_total;
        double v31 = v29 + v30;
        unsigned v32 = threadIdx.x;
        unsigned v33 = warpSize;
        unsigned v34 = blockDim.x;
        bool v35 = v33 == 0u;
        bool v36 = v33 == 0u;
        unsigned v37 = blockDim.x;
        unsigned v38 = warpSize;
        bool v39 = v38 == 0u;
        bool v40 = v36 | v39;
        bool v41 = v35 | v40;
        if (v41) {
          if (v35) {
            b3_fault_codes[v4_fault_slot] = 1u;
            m26_skipping = 1u;
            goto exit1;
          }
          b3_fault_codes[v4_fault_slot] = 2u;
          m26_skipping = 1u;
          goto exit1;
        }
        unsigned v42 = v32 / v33;
        unsigned v43 = v42 * v33;
        unsigned v44 = v34 - v43;
        unsigned v45 = v32 % v33;
        m27 = v45;
        unsigned v46 = v37 % v38;
        bool v47 = v46 == 0u;
        bool v48 = v33 < v44;
        unsigned v49 = v48 ? v33 : v44;
        unsigned v50 = v47 ? v33 : v49;
        m28 = v50;
        m3 = v31;
        m4 = 1u;
      } exit1:;
      unsigned v51 = m27;
      unsigned v52 = m28;
      {
        unsigned v53 = m26_skipping;
        bool v54 = v53 == 1u;
        bool v55 = __any(v54);
        if (v55) {
          m37_skipping = 1u;
          goto exit2;
        }
        {
          for (;;) {
            unsigned v56 = m26_skipping;
            bool v57 = v56 == 0u;
            bool v58 = !v57;
            {
              if (v58) {
                goto exit3;
              }
              unsigned v59 = m4;
              unsigned v60 = warpSize;
              bool v61 = v59 < v60;
              m29 = v61;
            } exit3:;
            bool v62 = m29;
            unsigned v63 = m26_skipping;
            bool v64 = v63 == 3u;
            if (v64) {
              goto exit4;
            }
            if (v62) {
              double v65 = m3;
              unsigned v66 = m4;
              unsigned v67 = threadIdx.x % warpSize;
              unsigned v68 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              m5 = v66;
              unsigned long long v69 = __double_as_longlong(v65);
              unsigned v70 = (unsigned)v69;
              unsigned long long v71 = __double_as_longlong(v65);
              unsigned long long v72 = v71 >> 32ull;
              unsigned v73 = (unsigned)v72;
              unsigned v74 = m5;
              unsigned v75 = v67 + v74;
              bool v76 = v75 < v68;
              unsigned v77 = v76 ? v75 : v67;
              unsigned v78 = __shfl(v70, v77);
              unsigned v79 = m5;
              unsigned v80 = threadIdx.x % warpSize;
              unsigned v81 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              unsigned v82 = v80 + v79;
              bool v83 = v82 < v81;
              unsigned v84 = v83 ? v82 : v80;
              unsigned v85 = __shfl(v73, v84);
              unsigned long long v86 = (unsigned long long)v78;
              unsigned long long v87 = (unsigned long long)v85;
              unsigned long long v88 = v87 << 32ull;
              unsigned long long v89 = v86 | v88;
              unsigned v90 = m4;
              unsigned v91 = v51 + v90;
              bool v92 = v91 < v52;
              double v93 = m3;
              double v94 = m3;
              unsigned v95 = m4;
              unsigned v96 = v95 * 2u;
              double v97 = __longlong_as_double(v89);
              double v98 = v93 + v97;
              double v99 = v92 ? v98 : v94;
              m3 = v99;
              m4 = v96;
            } else {
              {
                m26_skipping = 3u;
                goto exit5;
              } exit5:;
            }
          }
        } exit4:;
      } exit6:;
      unsigned v100 = m26_skipping;
      bool v101 = v100 == 3u;
      if (v101) {
        m26_skipping = 0u;
      }
      {
        double v102 = m3;
        bool v103 = v51 == 0u;
        unsigned v104 = m6_next_half;
        m30 = v104;
        unsigned v105 = blockDim.x;
        bool v106 = v105 == 1u;
        unsigned v107 = v106 ? 0u : v105;
        unsigned v108 = v104 ^ v107;
        unsigned v109 = threadIdx.x;
        unsigned v110 = warpSize;
        bool v111 = v110 == 0u;
        if (v111) {
          b3_fault_codes[v4_fault_slot] = 1u;
          m26_skipping = 1u;
          goto exit7;
        }
        m6_next_half = v108;
        unsigned v112 = v109 / v110;
        if (v103) {
          unsigned v113 = v112 * 2u;
          unsigned v114 = v104 + v113;
          unsigned long long v115 = (unsigned long long)v114;
          unsigned long long v116 = v115 + 4ull;
          unsigned v117 = v114 + 1u;
          unsigned long long v118 = (unsigned long long)v117;
          unsigned long long v119 = v118 + 4ull;
          unsigned long long v120 = __double_as_longlong(v102);
          unsigned v121 = (unsigned)v120;
          ((unsigned*)local_memory)[v116] = v121;
          unsigned long long v122 = v120 >> 32ull;
          unsigned v123 = (unsigned)v122;
          ((unsigned*)local_memory)[v119] = v123;
        }
      } exit7:;
      unsigned v124 = m30;
      m39 = v124;
      unsigned v125 = m26_skipping;
      bool v126 = v125 == 1u;
      if (v126) {
        m26_skipping = 0u;
        m37_skipping = 1u;
        goto exit2;
      }
    } exit2:;
    unsigned v127 = m39;
    unsigned v128 = m37_skipping;
    bool v129 = v128 == 1u;
    unsigned long long v130 = m38_flag;
    if (v129) {
      ((unsigned*)local_memory)[v130] = 1u;
    }
    __syncthreads();
    unsigned v131 = ((unsigned*)local_memory)[v130];
    bool v132 = v131 != 0u;
    if (v132) {
      return;
    }
    unsigned long long v133 = v130 ^ 1ull;
    m38_flag = v133;
    {
      unsigned v134 = blockDim.x;
      unsigned v135 = v134 - 1u;
      unsigned v136 = warpSize;
      bool v137 = v136 == 0u;
      if (v137) {
        b3_fault_codes[v4_fault_slot] = 1u;
        m37_skipping = 1u;
        goto exit8;
      }
      unsigned v138 = v135 / v136;
      unsigned v139 = v138 + 1u;
      bool v140 = v139 < 4u;
      if (v140) {
        unsigned long long v141 = (unsigned long long)v127;
        unsigned long long v142 = v141 + 4ull;
        unsigned v143 = v127 + 1u;
        unsigned long long v144 = (unsigned long long)v143;
        unsigned long long v145 = v144 + 4ull;
        unsigned v146 = ((unsigned*)local_memory)[v142];
        unsigned long long v147 = (unsigned long long)v146;
        unsigned v148 = ((unsigned*)local_memory)[v145];
        unsigned long long v149 = (unsigned long long)v148;
        unsigned long long v150 = v149 << 32ull;
        unsigned long long v151 = v147 | v150;
        double v152 = __longlong_as_double(v151);
        m7 = v152;
        m8 = 1u;
      } else {
        unsigned long long v153 = (unsigned long long)v127;
        unsigned long long v154 = v153 + 4ull;
        unsigned v155 = v127 + 1u;
        unsigned long long v156 = (unsigned long long)v155;
        unsigned long long v157 = v156 + 4ull;
        unsigned v158 = v127 + 2u;
        unsigned long long v159 = (unsigned long long)v158;
        unsigned long long v160 = v159 + 4ull;
        unsigned v161 = v127 + 2u;
        unsigned v162 = v161 + 1u;
        unsigned long long v163 = (unsigned long long)v162;
        unsigned long long v164 = v163 + 4ull;
        unsigned v165 = v127 + 4u;
        unsigned long long v166 = (unsigned long long)v165;
        unsigned long long v167 = v166 + 4ull;
        unsigned v168 = v127 + 4u;
        unsigned v169 = v168 + 1u;
        unsigned long long v170 = (unsigned long long)v169;
        unsigned long long v171 = v170 + 4ull;
        unsigned v172 = v127 + 6u;
        unsigned long long v173 = (unsigned long long)v172;
        unsigned long long v174 = v173 + 4ull;
        unsigned v175 = v127 + 6u;
        unsigned v176 = v175 + 1u;
        unsigned long long v177 = (unsigned long long)v176;
        unsigned long long v178 = v177 + 4ull;
        unsigned v179 = ((unsigned*)local_memory)[v154];
        unsigned long long v180 = (unsigned long long)v179;
        unsigned v181 = ((unsigned*)local_memory)[v157];
        unsigned long long v182 = (unsigned long long)v181;
        unsigned long long v183 = v182 << 32ull;
        unsigned long long v184 = v180 | v183;
        double v185 = __longlong_as_double(v184);
        unsigned v186 = ((unsigned*)local_memory)[v160];
        unsigned long long v187 = (unsigned long long)v186;
        unsigned v188 = ((unsigned*)local_memory)[v164];
        unsigned long long v189 = (unsigned long long)v188;
        unsigned long long v190 = v189 << 32ull;
        unsigned long long v191 = v187 | v190;
        double v192 = __longlong_as_double(v191);
        double v193 = v185 + v192;
        unsigned v194 = ((unsigned*)local_memory)[v167];
        unsigned long long v195 = (unsigned long long)v194;
        unsigned v196 = ((unsigned*)local_memory)[v171];
        unsigned long long v197 = (unsigned long long)v196;
        unsigned long long v198 = v197 << 32ull;
        unsigned long long v199 = v195 | v198;
        double v200 = __longlong_as_double(v199);
        unsigned v201 = ((unsigned*)local_memory)[v174];
        unsigned long long v202 = (unsigned long long)v201;
        unsigned v203 = ((unsigned*)local_memory)[v178];
        unsigned long long v204 = (unsigned long long)v203;
        unsigned long long v205 = v204 << 32ull;
        unsigned long long v206 = v202 | v205;
        double v207 = __longlong_as_double(v206);
        double v208 = v200 + v207;
        double v209 = v193 + v208;
        m7 = v209;
        m8 = 4u;
      }
      double v210 = m7;
      unsigned v211 = m8;
      m9 = v210;
      m10 = v211;
      {
        for (;;) {
          unsigned v212 = m10;
          unsigned v213 = v212 + 4u;
          bool v214 = v213 <= v139;
          if (v214) {
            double v215 = m9;
            unsigned v216 = m10;
            unsigned v217 = 2u * v216;
            unsigned v218 = v127 + v217;
            unsigned long long v219 = (unsigned long long)v218;
            unsigned long long v220 = v219 + 4ull;
            unsigned v221 = 2u * v216;
            unsigned v222 = v127 + v221;
            unsigned v223 = v222 + 1u;
            unsigned long long v224 = (unsigned long long)v223;
            unsigned long long v225 = v224 + 4ull;
            unsigned v226 = v216 + 1u;
            unsigned v227 = 2u * v226;
            unsigned v228 = v127 + v227;
            unsigned long long v229 = (unsigned long long)v228;
            unsigned long long v230 = v229 + 4ull;
            unsigned v231 = 2u * v226;
            unsigned v232 = v127 + v231;
            unsigned v233 = v232 + 1u;
            unsigned long long v234 = (unsigned long long)v233;
            unsigned long long v235 = v234 + 4ull;
            unsigned v236 = v216 + 2u;
            unsigned v237 = 2u * v236;
            unsigned v238 = v127 + v237;
            unsigned long long v239 = (unsigned long long)v238;
            unsigned long long v240 = v239 + 4ull;
            unsigned v241 = 2u * v236;
            unsigned v242 = v127 + v241;
            unsigned v243 = v242 + 1u;
            unsigned long long v244 = (unsigned long long)v243;
            unsigned long long v245 = v244 + 4ull;
            unsigned v246 = v236 + 1u;
            unsigned v247 = 2u * v246;
            unsigned v248 = v127 + v247;
            unsigned long long v249 = (unsigned long long)v248;
            unsigned long long v250 = v249 + 4ull;
            unsigned v251 = 2u * v246;
            unsigned v252 = v127 + v251;
            unsigned v253 = v252 + 1u;
            unsigned long long v254 = (unsigned long long)v253;
            unsigned long long v255 = v254 + 4ull;
            unsigned v256 = m10;
            unsigned v257 = v256 + 4u;
            unsigned v258 = ((unsigned*)local_memory)[v220];
            unsigned long long v259 = (unsigned long long)v258;
            unsigned v260 = ((unsigned*)local_memory)[v225];
            unsigned long long v261 = (unsigned long long)v260;
            unsigned long long v262 = v261 << 32ull;
            unsigned long long v263 = v259 | v262;
            double v264 = __longlong_as_double(v263);
            unsigned v265 = ((unsigned*)local_memory)[v230];
            unsigned long long v266 = (unsigned long long)v265;
            unsigned v267 = ((unsigned*)local_memory)[v235];
            unsigned long long v268 = (unsigned long long)v267;
            unsigned long long v269 = v268 << 32ull;
            unsigned long long v270 = v266 | v269;
            double v271 = __longlong_as_double(v270);
            double v272 = v264 + v271;
            unsigned v273 = ((unsigned*)local_memory)[v240];
            unsigned long long v274 = (unsigned long long)v273;
            unsigned v275 = ((unsigned*)local_memory)[v245];
            unsigned long long v276 = (unsigned long long)v275;
            unsigned long long v277 = v276 << 32ull;
            unsigned long long v278 = v274 | v277;
            double v279 = __longlong_as_double(v278);
            unsigned v280 = ((unsigned*)local_memory)[v250];
            unsigned long long v281 = (unsigned long long)v280;
            unsigned v282 = ((unsigned*)local_memory)[v255];
            unsigned long long v283 = (unsigned long long)v282;
            unsigned long long v284 = v283 << 32ull;
            unsigned long long v285 = v281 | v284;
            double v286 = __longlong_as_double(v285);
            double v287 = v279 + v286;
            double v288 = v272 + v287;
            double v289 = v215 + v288;
            m9 = v289;
            m10 = v257;
          } else {
            goto exit9;
          }
        }
      } exit9:;
      {
        for (;;) {
          unsigned v290 = m10;
          bool v291 = v290 < v139;
          if (v291) {
            double v292 = m9;
            unsigned v293 = m10;
            unsigned v294 = 2u * v293;
            unsigned v295 = v127 + v294;
            unsigned long long v296 = (unsigned long long)v295;
            unsigned long long v297 = v296 + 4ull;
            unsigned v298 = 2u * v293;
            unsigned v299 = v127 + v298;
            unsigned v300 = v299 + 1u;
            unsigned long long v301 = (unsigned long long)v300;
            unsigned long long v302 = v301 + 4ull;
            unsigned v303 = m10;
            unsigned v304 = v303 + 1u;
            unsigned v305 = ((unsigned*)local_memory)[v297];
            unsigned long long v306 = (unsigned long long)v305;
            unsigned v307 = ((unsigned*)local_memory)[v302];
            unsigned long long v308 = (unsigned long long)v307;
            unsigned long long v309 = v308 << 32ull;
            unsigned long long v310 = v306 | v309;
            double v311 = __longlong_as_double(v310);
            double v312 = v292 + v311;
            m9 = v312;
            m10 = v304;
          } else {
            goto exit10;
          }
        }
      } exit10:;
      double v313 = m9;
      unsigned v314 = threadIdx.x;
      bool v315 = v314 == 0u;
      m11 = v313;
      double v316 = m11;
      m12 = v316;
      if (v315) {
        bool v317 = v0_overwrite == 0ull;
        if (v317) {
          double v318 = m12;
          double v319 = b1_total[0ull];
          double v320 = v319 + v318;
          m12 = v320;
        }
        double v321 = m12;
        b1_total[0ull] = v321;
      }
    } exit8:;
  } else {
    {
      m31_skipping = 0u;
      {
        unsigned v322 = blockDim.x;
        unsigned long long v323 = (unsigned long long)v322;
        unsigned long long v324 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
        unsigned v325 = threadIdx.x;
        unsigned long long v326 = (unsigned long long)v325;
        unsigned long long v327 = v324 * v323;
        unsigned long long v328 = v327 + v326;
        unsigned long long v329 = v2_groups * v323;
        unsigned long long v330 = (unsigned long long)b0_value;
        unsigned long long v331 = v330 & 15ull;
        bool v332 = v331 == 0ull;
        bool v333 = v1_extent <= v1_extent;
        bool v334 = v332 & v333;
        unsigned long long v335 = v1_extent / 2ull;
        unsigned long long v336 = v334 ? v335 : 0ull;
        unsigned long long v337 = v336 * 2ull;
        unsigned long long v338 = v329 * 32ull;
        m21 = v328;
        {
          for (;;) {
            unsigned long long v339 = m21;
            bool v340 = v339 >= v336;
            if (v340) {
              goto exit11;
            }
            unsigned long long v341 = v339 + v338;
            m21 = v341;
            unsigned long long v342 = v339 + v338;
            bool v343 = v342 < v336;
            unsigned long long v344 = v343 ? v342 : v336;
            m22 = v339;
            {
              for (;;) {
                unsigned long long v345 = m22;
                bool v346 = v345 >= v344;
                if (v346) {
                  goto exit12;
                }
                unsigned long long v347 = v345 + v329;
                m22 = v347;
                unsigned long long v348 = v345 * 2ull;
                *(sycl_vector<double, 2>*)m23_value = *(sycl_vector<double, 2>*)&b0_value[v348];
                double v349 = m0_total;
                double v350 = m23_value[0ull];
                double v351 = v349 + v350;
                m0_total = v351;
                unsigned long long v352 = v348 + 1ull;
                double v353 = m0_total;
                double v354 = m23_value[1ull];
                double v355 = v353 + v354;
                m0_total = v355;
              }
            } exit12:;
            double v356 = m1_total;
            double v357 = m0_total;
            double v358 = v356 + v357;
            double v359 = v358 - v356;
            double v360 = v357 - v359;
            double v361 = fabs(v360);
            bool v362 = v361 < __longlong_as_double(0x7ff0000000000000ull);
            double v363 = v362 ? v360 : 0.0;
            m1_total = v358;
            m0_total = v363;
          }
        } exit11:;
        unsigned long long v364 = v337 + v328;
        unsigned long long v365 = v329 * 64ull;
        m24 = v364;
        {
          for (;;) {
            unsigned long long v366 = m24;
            bool v367 = v366 >= v1_extent;
            if (v367) {
              goto exit13;
            }
            unsigned long long v368 = v366 + v365;
            m24 = v368;
            unsigned long long v369 = v366 + v365;
            bool v370 = v369 < v1_extent;
            unsigned long long v371 = v370 ? v369 : v1_extent;
            m25 = v366;
            {
              for (;;) {
                unsigned long long v372 = m25;
                bool v373 = v372 >= v371;
                if (v373) {
                  goto exit14;
                }
                unsigned long long v374 = v372 + v329;
                m25 = v374;
                unsigned long long v375_linear_id = (unsigned long long)v372;
                double v376 = m0_total;
                double v377 = b0_value[v375_linear_id];
                double v378 = v376 + v377;
                m0_total = v378;
              }
            } exit14:;
            double v379 = m1_total;
            double v380 = m0_total;
            double v381 = v379 + v380;
            double v382 = v381 - v379;
            double v383 = v380 - v382;
            double v384 = fabs(v383);
            bool v385 = v384 < __longlong_as_double(0x7ff0000000000000ull);
            double v386 = v385 ? v383 : 0.0;
            m1_total = v381;
            m0_total = v386;
          }
        } exit13:;
        unsigned long long v387 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
        m32 = v387;
        double v388 = m1_total;
        double v389 = m0_total;
        double v390 = v388 + v389;
        unsigned v391 = threadIdx.x;
        unsigned v392 = warpSize;
        unsigned v393 = blockDim.x;
        bool v394 = v392 == 0u;
        bool v395 = v392 == 0u;
        unsigned v396 = blockDim.x;
        unsigned v397 = warpSize;
        bool v398 = v397 == 0u;
        bool v399 = v395 | v398;
        bool v400 = v394 | v399;
        if (v400) {
          if (v394) {
            b3_fault_codes[v4_fault_slot] = 1u;
            m31_skipping = 1u;
            goto exit15;
          }
          b3_fault_codes[v4_fault_slot] = 2u;
          m31_skipping = 1u;
          goto exit15;
        }
        unsigned v401 = v391 / v392;
        unsigned v402 = v401 * v392;
        unsigned v403 = v393 - v402;
        unsigned v404 = v391 % v392;
        m33 = v404;
        unsigned v405 = v396 % v397;
        bool v406 = v405 == 0u;
        bool v407 = v392 < v403;
        unsigned v408 = v407 ? v392 : v403;
        unsigned v409 = v406 ? v392 : v408;
        m34 = v409;
        m13 = v390;
        m14 = 1u;
      } exit15:;
      unsigned long long v410 = m32;
      m40 = v410;
      unsigned v411 = m33;
      unsigned v412 = m34;
      {
        unsigned v413 = m31_skipping;
        bool v414 = v413 == 1u;
        bool v415 = __any(v414);
        if (v415) {
          m37_skipping = 1u;
          goto exit16;
        }
        {
          for (;;) {
            unsigned v416 = m31_skipping;
            bool v417 = v416 == 0u;
            bool v418 = !v417;
            {
              if (v418) {
                goto exit17;
              }
              unsigned v419 = m14;
              unsigned v420 = warpSize;
              bool v421 = v419 < v420;
              m35 = v421;
            } exit17:;
            bool v422 = m35;
            unsigned v423 = m31_skipping;
            bool v424 = v423 == 3u;
            if (v424) {
              goto exit18;
            }
            if (v422) {
              double v425 = m13;
              unsigned v426 = m14;
              unsigned v427 = threadIdx.x % warpSize;
              unsigned v428 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              m15 = v426;
              unsigned long long v429 = __double_as_longlong(v425);
              unsigned v430 = (unsigned)v429;
              unsigned long long v431 = __double_as_longlong(v425);
              unsigned long long v432 = v431 >> 32ull;
              unsigned v433 = (unsigned)v432;
              unsigned v434 = m15;
              unsigned v435 = v427 + v434;
              bool v436 = v435 < v428;
              unsigned v437 = v436 ? v435 : v427;
              unsigned v438 = __shfl(v430, v437);
              unsigned v439 = m15;
              unsigned v440 = threadIdx.x % warpSize;
              unsigned v441 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              unsigned v442 = v440 + v439;
              bool v443 = v442 < v441;
              unsigned v444 = v443 ? v442 : v440;
              unsigned v445 = __shfl(v433, v444);
              unsigned long long v446 = (unsigned long long)v438;
              unsigned long long v447 = (unsigned long long)v445;
              unsigned long long v448 = v447 << 32ull;
              unsigned long long v449 = v446 | v448;
              unsigned v450 = m14;
              unsigned v451 = v411 + v450;
              bool v452 = v451 < v412;
              double v453 = m13;
              double v454 = m13;
              unsigned v455 = m14;
              unsigned v456 = v455 * 2u;
              double v457 = __longlong_as_double(v449);
              double v458 = v453 + v457;
              double v459 = v452 ? v458 : v454;
              m13 = v459;
              m14 = v456;
            } else {
              {
                m31_skipping = 3u;
                goto exit19;
              } exit19:;
            }
          }
        } exit18:;
      } exit20:;
      unsigned v460 = m31_skipping;
      bool v461 = v460 == 3u;
      if (v461) {
        m31_skipping = 0u;
      }
      {
        double v462 = m13;
        bool v463 = v411 == 0u;
        unsigned v464 = m6_next_half;
        m36 = v464;
        unsigned v465 = blockDim.x;
        bool v466 = v465 == 1u;
        unsigned v467 = v466 ? 0u : v465;
        unsigned v468 = v464 ^ v467;
        unsigned v469 = threadIdx.x;
        unsigned v470 = warpSize;
        bool v471 = v470 == 0u;
        if (v471) {
          b3_fault_codes[v4_fault_slot] = 1u;
          m31_skipping = 1u;
          goto exit21;
        }
        m6_next_half = v468;
        unsigned v472 = v469 / v470;
        if (v463) {
          unsigned v473 = v472 * 2u;
          unsigned v474 = v464 + v473;
          unsigned long long v475 = (unsigned long long)v474;
          unsigned long long v476 = v475 + 4ull;
          unsigned v477 = v474 + 1u;
          unsigned long long v478 = (unsigned long long)v477;
          unsigned long long v479 = v478 + 4ull;
          unsigned long long v480 = __double_as_longlong(v462);
          unsigned v481 = (unsigned)v480;
          ((unsigned*)local_memory)[v476] = v481;
          unsigned long long v482 = v480 >> 32ull;
          unsigned v483 = (unsigned)v482;
          ((unsigned*)local_memory)[v479] = v483;
        }
      } exit21:;
      unsigned v484 = m36;
      m41 = v484;
      unsigned v485 = m31_skipping;
      bool v486 = v485 == 1u;
      if (v486) {
        m31_skipping = 0u;
        m37_skipping = 1u;
        goto exit16;
      }
    } exit16:;
    unsigned long long v487 = m40;
    unsigned v488 = m41;
    unsigned v489 = m37_skipping;
    bool v490 = v489 == 1u;
    unsigned long long v491 = m38_flag;
    if (v490) {
      ((unsigned*)local_memory)[v491] = 1u;
    }
    __syncthreads();
    unsigned v492 = ((unsigned*)local_memory)[v491];
    bool v493 = v492 != 0u;
    if (v493) {
      return;
    }
    unsigned long long v494 = v491 ^ 1ull;
    m38_flag = v494;
    {
      unsigned v495 = blockDim.x;
      unsigned v496 = v495 - 1u;
      unsigned v497 = warpSize;
      bool v498 = v497 == 0u;
      if (v498) {
        b3_fault_codes[v4_fault_slot] = 1u;
        m37_skipping = 1u;
        goto exit22;
      }
      unsigned v499 = v496 / v497;
      unsigned v500 = v499 + 1u;
      bool v501 = v500 < 4u;
      if (v501) {
        unsigned long long v502 = (unsigned long long)v488;
        unsigned long long v503 = v502 + 4ull;
        unsigned v504 = v488 + 1u;
        unsigned long long v505 = (unsigned long long)v504;
        unsigned long long v506 = v505 + 4ull;
        unsigned v507 = ((unsigned*)local_memory)[v503];
        unsigned long long v508 = (unsigned long long)v507;
        unsigned v509 = ((unsigned*)local_memory)[v506];
        unsigned long long v510 = (unsigned long long)v509;
        unsigned long long v511 = v510 << 32ull;
        unsigned long long v512 = v508 | v511;
        double v513 = __longlong_as_double(v512);
        m16 = v513;
        m17 = 1u;
      } else {
        unsigned long long v514 = (unsigned long long)v488;
        unsigned long long v515 = v514 + 4ull;
        unsigned v516 = v488 + 1u;
        unsigned long long v517 = (unsigned long long)v516;
        unsigned long long v518 = v517 + 4ull;
        unsigned v519 = v488 + 2u;
        unsigned long long v520 = (unsigned long long)v519;
        unsigned long long v521 = v520 + 4ull;
        unsigned v522 = v488 + 2u;
        unsigned v523 = v522 + 1u;
        unsigned long long v524 = (unsigned long long)v523;
        unsigned long long v525 = v524 + 4ull;
        unsigned v526 = v488 + 4u;
        unsigned long long v527 = (unsigned long long)v526;
        unsigned long long v528 = v527 + 4ull;
        unsigned v529 = v488 + 4u;
        unsigned v530 = v529 + 1u;
        unsigned long long v531 = (unsigned long long)v530;
        unsigned long long v532 = v531 + 4ull;
        unsigned v533 = v488 + 6u;
        unsigned long long v534 = (unsigned long long)v533;
        unsigned long long v535 = v534 + 4ull;
        unsigned v536 = v488 + 6u;
        unsigned v537 = v536 + 1u;
        unsigned long long v538 = (unsigned long long)v537;
        unsigned long long v539 = v538 + 4ull;
        unsigned v540 = ((unsigned*)local_memory)[v515];
        unsigned long long v541 = (unsigned long long)v540;
        unsigned v542 = ((unsigned*)local_memory)[v518];
        unsigned long long v543 = (unsigned long long)v542;
        unsigned long long v544 = v543 << 32ull;
        unsigned long long v545 = v541 | v544;
        double v546 = __longlong_as_double(v545);
        unsigned v547 = ((unsigned*)local_memory)[v521];
        unsigned long long v548 = (unsigned long long)v547;
        unsigned v549 = ((unsigned*)local_memory)[v525];
        unsigned long long v550 = (unsigned long long)v549;
        unsigned long long v551 = v550 << 32ull;
        unsigned long long v552 = v548 | v551;
        double v553 = __longlong_as_double(v552);
        double v554 = v546 + v553;
        unsigned v555 = ((unsigned*)local_memory)[v528];
        unsigned long long v556 = (unsigned long long)v555;
        unsigned v557 = ((unsigned*)local_memory)[v532];
        unsigned long long v558 = (unsigned long long)v557;
        unsigned long long v559 = v558 << 32ull;
        unsigned long long v560 = v556 | v559;
        double v561 = __longlong_as_double(v560);
        unsigned v562 = ((unsigned*)local_memory)[v535];
        unsigned long long v563 = (unsigned long long)v562;
        unsigned v564 = ((unsigned*)local_memory)[v539];
        unsigned long long v565 = (unsigned long long)v564;
        unsigned long long v566 = v565 << 32ull;
        unsigned long long v567 = v563 | v566;
        double v568 = __longlong_as_double(v567);
        double v569 = v561 + v568;
        double v570 = v554 + v569;
        m16 = v570;
        m17 = 4u;
      }
      double v571 = m16;
      unsigned v572 = m17;
      m18 = v571;
      m19 = v572;
      {
        for (;;) {
          unsigned v573 = m19;
          unsigned v574 = v573 + 4u;
          bool v575 = v574 <= v500;
          if (v575) {
            double v576 = m18;
            unsigned v577 = m19;
            unsigned v578 = 2u * v577;
            unsigned v579 = v488 + v578;
            unsigned long long v580 = (unsigned long long)v579;
            unsigned long long v581 = v580 + 4ull;
            unsigned v582 = 2u * v577;
            unsigned v583 = v488 + v582;
            unsigned v584 = v583 + 1u;
            unsigned long long v585 = (unsigned long long)v584;
            unsigned long long v586 = v585 + 4ull;
            unsigned v587 = v577 + 1u;
            unsigned v588 = 2u * v587;
            unsigned v589 = v488 + v588;
            unsigned long long v590 = (unsigned long long)v589;
            unsigned long long v591 = v590 + 4ull;
            unsigned v592 = 2u * v587;
            unsigned v593 = v488 + v592;
            unsigned v594 = v593 + 1u;
            unsigned long long v595 = (unsigned long long)v594;
            unsigned long long v596 = v595 + 4ull;
            unsigned v597 = v577 + 2u;
            unsigned v598 = 2u * v597;
            unsigned v599 = v488 + v598;
            unsigned long long v600 = (unsigned long long)v599;
            unsigned long long v601 = v600 + 4ull;
            unsigned v602 = 2u * v597;
            unsigned v603 = v488 + v602;
            unsigned v604 = v603 + 1u;
            unsigned long long v605 = (unsigned long long)v604;
            unsigned long long v606 = v605 + 4ull;
            unsigned v607 = v597 + 1u;
            unsigned v608 = 2u * v607;
            unsigned v609 = v488 + v608;
            unsigned long long v610 = (unsigned long long)v609;
            unsigned long long v611 = v610 + 4ull;
            unsigned v612 = 2u * v607;
            unsigned v613 = v488 + v612;
            unsigned v614 = v613 + 1u;
            unsigned long long v615 = (unsigned long long)v614;
            unsigned long long v616 = v615 + 4ull;
            unsigned v617 = m19;
            unsigned v618 = v617 + 4u;
            unsigned v619 = ((unsigned*)local_memory)[v581];
            unsigned long long v620 = (unsigned long long)v619;
            unsigned v621 = ((unsigned*)local_memory)[v586];
            unsigned long long v622 = (unsigned long long)v621;
            unsigned long long v623 = v622 << 32ull;
            unsigned long long v624 = v620 | v623;
            double v625 = __longlong_as_double(v624);
            unsigned v626 = ((unsigned*)local_memory)[v591];
            unsigned long long v627 = (unsigned long long)v626;
            unsigned v628 = ((unsigned*)local_memory)[v596];
            unsigned long long v629 = (unsigned long long)v628;
            unsigned long long v630 = v629 << 32ull;
            unsigned long long v631 = v627 | v630;
            double v632 = __longlong_as_double(v631);
            double v633 = v625 + v632;
            unsigned v634 = ((unsigned*)local_memory)[v601];
            unsigned long long v635 = (unsigned long long)v634;
            unsigned v636 = ((unsigned*)local_memory)[v606];
            unsigned long long v637 = (unsigned long long)v636;
            unsigned long long v638 = v637 << 32ull;
            unsigned long long v639 = v635 | v638;
            double v640 = __longlong_as_double(v639);
            unsigned v641 = ((unsigned*)local_memory)[v611];
            unsigned long long v642 = (unsigned long long)v641;
            unsigned v643 = ((unsigned*)local_memory)[v616];
            unsigned long long v644 = (unsigned long long)v643;
            unsigned long long v645 = v644 << 32ull;
            unsigned long long v646 = v642 | v645;
            double v647 = __longlong_as_double(v646);
            double v648 = v640 + v647;
            double v649 = v633 + v648;
            double v650 = v576 + v649;
            m18 = v650;
            m19 = v618;
          } else {
            goto exit23;
          }
        }
      } exit23:;
      {
        for (;;) {
          unsigned v651 = m19;
          bool v652 = v651 < v500;
          if (v652) {
            double v653 = m18;
            unsigned v654 = m19;
            unsigned v655 = 2u * v654;
            unsigned v656 = v488 + v655;
            unsigned long long v657 = (unsigned long long)v656;
            unsigned long long v658 = v657 + 4ull;
            unsigned v659 = 2u * v654;
            unsigned v660 = v488 + v659;
            unsigned v661 = v660 + 1u;
            unsigned long long v662 = (unsigned long long)v661;
            unsigned long long v663 = v662 + 4ull;
            unsigned v664 = m19;
            unsigned v665 = v664 + 1u;
            unsigned v666 = ((unsigned*)local_memory)[v658];
            unsigned long long v667 = (unsigned long long)v666;
            unsigned v668 = ((unsigned*)local_memory)[v663];
            unsigned long long v669 = (unsigned long long)v668;
            unsigned long long v670 = v669 << 32ull;
            unsigned long long v671 = v667 | v670;
            double v672 = __longlong_as_double(v671);
            double v673 = v653 + v672;
            m18 = v673;
            m19 = v665;
          } else {
            goto exit24;
          }
        }
      } exit24:;
      double v674 = m18;
      unsigned v675 = threadIdx.x;
      bool v676 = v675 == 0u;
      m20 = v674;
      double v677 = m20;
      if (v676) {
        unsigned long long v678 = __double_as_longlong(v677);
        b2_partial_results[v487] = v678;
      }
    } exit22:;
  }
  unsigned v679 = m37_skipping;
  bool v680 = v679 == 1u;
  if (v680) {
    m37_skipping = 0u;
    return;
  }
}
