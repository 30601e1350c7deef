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
  bool v5 = v3_is_second != 0ull;
  m0_total = 0.0;
  if (v5) {
    unsigned v6 = threadIdx.x;
    unsigned long long v7 = (unsigned long long)v6;
    m2 = v7;
    {
      for (;;) {
        unsigned long long v8 = m2;
        bool v9 = v8 >= v2_groups;
        if (v9) {
          goto exit0;
        }
        double v10 = m0_total;
        unsigned v11 = blockDim.x;
        unsigned long long v12 = (unsigned long long)v11;
        unsigned long long v13 = v8 + v12;
        unsigned long long v14 = b2_partial_results[v8];
        double v15 = __longlong_as_double(v14);
        double v16 = v10 + v15;
        m0_total = v16;
        double v17 = m1_total;
        double v18 = m0_total;
        double v19 = v17 + v18;
        double v20 = v19 - v17;
        double v21 = v18 - v20;
        double v22 = fabs(v21);
        bool v23 = v22 < __longlong_as_double(0x7ff0000000000000ull);
        double v24 = v23 ? v21 : 0.0;
        m1_total = v19;
        m0_total = v24;
        m2 = v13;
      }
    } exit0:;
    double v25 = m1_total;
    double v26 = m0_total;
    double v27 = v25 + v26;
    unsigned v28 = warpSize;
    unsigned v29 = blockDim.x;
    unsigned v30 = v6 / v28;
    unsigned v31 = v30 * v28;
    unsigned v32 = v29 - v31;
    unsigned v33 = v6 % v28;
    unsigned v34 = v29 % v28;
    bool v35 = v34 == 0u;
    bool v36 = v28 < v32;
    unsigned v37 = v36 ? v28 : v32;
    unsigned v38 = v35 ? v28 : v37;
    m3 = v27;
    m4 = 1u;
    {
      for (;;) {
        unsigned v39 = m4;
        bool v40 = v39 >= v28;
        if (v40) {
          goto exit1;
        }
        double v41 = m3;
        unsigned long long v42 = __double_as_longlong(v41);
        unsigned v43 = (unsigned)v42;
        unsigned long long v44 = v42 >> 32ull;
        unsigned v45 = (unsigned)v44;
        unsigned v46 = threadIdx.x % warpSize;
        unsigned v47 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
        unsigned v48 = v46 + v39;
        bool v49 = v48 < v47;
        unsigned v50 = v49 ? v48 : v46;
        unsigned v51 = __shfl(v43, v50);
        unsigned v52 = __shfl(v45, v50);
        unsigned long long v53 = (unsigned long long)v51;
        unsigned long long v54 = (unsigned long long)v52;
        unsigned long long v55 = v54 << 32ull;
        unsigned long long v56 = v53 | v55;
        double v57 = __longlong_as_double(v56);
        unsigned v58 = v33 + v39;
        bool v59 = v58 < v38;
        double v60 = v41 + v57;
        double v61 = v59 ? v60 : v41;
        unsigned v62 = v39 * 2u;
        m3 = v61;
        m4 = v62;
      }
    } exit1:;
    double v63 = m3;
    bool v64 = v33 == 0u;
    unsigned v65 = m5_next_half;
    bool v66 = v29 == 1u;
    unsigned v67 = v66 ? 0u : v29;
    unsigned v68 = v65 ^ v67;
    m5_next_half = v68;
    if (v64) {
      unsigned long long v69 = __double_as_longlong(v63);
      unsigned v70 = v30 * 2u;
      unsigned v71 = v65 + v70;
      unsigned v72 = (unsigned)v69;
      unsigned long long v73 = (unsigned long long)v71;
      unsigned long long v74 = v73 + 4ull;
      unsigned v75 = v71 + 1u;
      unsigned long long v76 = v69 >> 32ull;
      unsigned v77 = (unsigned)v76;
      unsigned long long v78 = (unsigned long long)v75;
      unsigned long long v79 = v78 + 4ull;
      ((unsigned*)local_memory)[v74] = v72;
      ((unsigned*)local_memory)[v79] = v77;
    }
    __syncthreads();
    unsigned v80 = v29 + v28;
    unsigned v81 = v80 - 1u;
    unsigned long long v82 = (unsigned long long)v65;
    unsigned long long v83 = v82 + 4ull;
    unsigned long long v84 = v82 + 1ull;
    unsigned long long v85 = v84 + 4ull;
    unsigned v86 = v81 / v28;
    unsigned v87 = ((unsigned*)local_memory)[v83];
    unsigned long long v88 = (unsigned long long)v87;
    unsigned v89 = ((unsigned*)local_memory)[v85];
    unsigned long long v90 = (unsigned long long)v89;
    unsigned long long v91 = v90 << 32ull;
    unsigned long long v92 = v88 | v91;
    double v93 = __longlong_as_double(v92);
    m6 = v93;
    m7 = 0u;
    {
      #pragma unroll 4
      for (;;) {
        unsigned v94 = m7;
        unsigned v95 = v94 + 4u;
        bool v96 = v95 > v86;
        if (v96) {
          goto exit2;
        }
        unsigned long long v97 = (unsigned long long)v94;
        unsigned long long v98 = 2ull * v97;
        unsigned long long v99 = v82 + v98;
        unsigned long long v100 = v99 + 4ull;
        unsigned long long v101 = v99 + 1ull;
        unsigned long long v102 = v101 + 4ull;
        unsigned v103 = v94 + 1u;
        unsigned long long v104 = (unsigned long long)v103;
        unsigned long long v105 = 2ull * v104;
        unsigned long long v106 = v82 + v105;
        unsigned long long v107 = v106 + 4ull;
        unsigned long long v108 = v106 + 1ull;
        unsigned long long v109 = v108 + 4ull;
        unsigned v110 = v94 + 2u;
        unsigned long long v111 = (unsigned long long)v110;
        unsigned long long v112 = 2ull * v111;
        unsigned long long v113 = v82 + v112;
        unsigned long long v114 = v113 + 4ull;
        unsigned long long v115 = v113 + 1ull;
        unsigned long long v116 = v115 + 4ull;
        unsigned v117 = v110 + 1u;
        unsigned long long v118 = (unsigned long long)v117;
        unsigned long long v119 = 2ull * v118;
        unsigned long long v120 = v82 + v119;
        unsigned long long v121 = v120 + 4ull;
        unsigned long long v122 = v120 + 1ull;
        unsigned long long v123 = v122 + 4ull;
        bool v124 = v94 == 0u;
        double v125 = m6;
        unsigned v126 = ((unsigned*)local_memory)[v100];
        unsigned long long v127 = (unsigned long long)v126;
        unsigned v128 = ((unsigned*)local_memory)[v102];
        unsigned long long v129 = (unsigned long long)v128;
        unsigned long long v130 = v129 << 32ull;
        unsigned long long v131 = v127 | v130;
        double v132 = __longlong_as_double(v131);
        unsigned v133 = ((unsigned*)local_memory)[v107];
        unsigned long long v134 = (unsigned long long)v133;
        unsigned v135 = ((unsigned*)local_memory)[v109];
        unsigned long long v136 = (unsigned long long)v135;
        unsigned long long v137 = v136 << 32ull;
        unsigned long long v138 = v134 | v137;
        double v139 = __longlong_as_double(v138);
        double v140 = v132 + v139;
        unsigned v141 = ((unsigned*)local_memory)[v114];
        unsigned long long v142 = (unsigned long long)v141;
        unsigned v143 = ((unsigned*)local_memory)[v116];
        unsigned long long v144 = (unsigned long long)v143;
        unsigned long long v145 = v144 << 32ull;
        unsigned long long v146 = v142 | v145;
        double v147 = __longlong_as_double(v146);
        unsigned v148 = ((unsigned*)local_memory)[v121];
        unsigned long long v149 = (unsigned long long)v148;
        unsigned v150 = ((unsigned*)local_memory)[v123];
        unsigned long long v151 = (unsigned long long)v150;
        unsigned long long v152 = v151 << 32ull;
        unsigned long long v153 = v149 | v152;
        double v154 = __longlong_as_double(v153);
        double v155 = v147 + v154;
        double v156 = v140 + v155;
        double v157 = v125 + v156;
        double v158 = v124 ? v156 : v157;
        m6 = v158;
        m7 = v95;
      }
    } exit2:;
    unsigned v159 = m7;
    bool v160 = 1u < v159;
    unsigned v161 = v160 ? v159 : 1u;
    unsigned v162 = v161 + 2u;
    bool v163 = v162 <= v86;
    m7 = v161;
    if (v163) {
      double v164 = m6;
      unsigned long long v165 = (unsigned long long)v161;
      unsigned long long v166 = 2ull * v165;
      unsigned long long v167 = v82 + v166;
      unsigned long long v168 = v167 + 4ull;
      unsigned long long v169 = v167 + 1ull;
      unsigned long long v170 = v169 + 4ull;
      unsigned v171 = v161 + 1u;
      unsigned long long v172 = (unsigned long long)v171;
      unsigned long long v173 = 2ull * v172;
      unsigned long long v174 = v82 + v173;
      unsigned long long v175 = v174 + 4ull;
      unsigned long long v176 = v174 + 1ull;
      unsigned long long v177 = v176 + 4ull;
      unsigned v178 = ((unsigned*)local_memory)[v168];
      unsigned long long v179 = (unsigned long long)v178;
      unsigned v180 = ((unsigned*)local_memory)[v170];
      unsigned long long v181 = (unsigned long long)v180;
      unsigned long long v182 = v181 << 32ull;
      unsigned long long v183 = v179 | v182;
      double v184 = __longlong_as_double(v183);
      unsigned v185 = ((unsigned*)local_memory)[v175];
      unsigned long long v186 = (unsigned long long)v185;
      unsigned v187 = ((unsigned*)local_memory)[v177];
      unsigned long long v188 = (unsigned long long)v187;
      unsigned long long v189 = v188 << 32ull;
      unsigned long long v190 = v186 | v189;
      double v191 = __longlong_as_double(v190);
      double v192 = v184 + v191;
      double v193 = v164 + v192;
      m6 = v193;
      m7 = v162;
    }
    unsigned v194 = m7;
    bool v195 = v194 < v86;
    if (v195) {
      double v196 = m6;
      unsigned long long v197 = (unsigned long long)v194;
      unsigned long long v198 = 2ull * v197;
      unsigned long long v199 = v82 + v198;
      unsigned long long v200 = v199 + 4ull;
      unsigned long long v201 = v199 + 1ull;
      unsigned long long v202 = v201 + 4ull;
      unsigned v203 = ((unsigned*)local_memory)[v200];
      unsigned long long v204 = (unsigned long long)v203;
      unsigned v205 = ((unsigned*)local_memory)[v202];
      unsigned long long v206 = (unsigned long long)v205;
      unsigned long long v207 = v206 << 32ull;
      unsigned long long v208 = v204 | v207;
      double v209 = __longlong_as_double(v208);
      double v210 = v196 + v209;
      m6 = v210;
    }
    double v211 = m6;
    bool v212 = v6 == 0u;
    m8 = v211;
    if (v212) {
      bool v213 = v0_overwrite == 0ull;
      if (v213) {
        double v214 = b1_total[0ull];
        double v215 = v214 + v211;
        m8 = v215;
      }
      double v216 = m8;
      b1_total[0ull] = v216;
    }
  } else {
    unsigned v217 = blockDim.x;
    unsigned long long v218 = (unsigned long long)v217;
    unsigned long long v219 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    unsigned v220 = threadIdx.x;
    unsigned long long v221 = (unsigned long long)v220;
    unsigned long long v222 = v219 * v218;
    unsigned long long v223 = v222 + v221;
    unsigned long long v224 = v2_groups * v218;
    unsigned long long v225 = (unsigned long long)b0_value;
    unsigned long long v226 = v225 & 15ull;
    bool v227 = v226 == 0ull;
    unsigned long long v228 = v1_extent / 2ull;
    unsigned long long v229 = v227 ? v228 : 0ull;
    unsigned long long v230 = v224 * 32ull;
    m13 = v223;
    {
      for (;;) {
        unsigned long long v231 = m13;
        bool v232 = v231 >= v229;
        if (v232) {
          goto exit3;
        }
        unsigned long long v233 = v231 + v230;
        m13 = v233;
        bool v234 = v233 < v229;
        unsigned long long v235 = v234 ? v233 : v229;
        m14 = v231;
        {
          for (;;) {
            unsigned long long v236 = m14;
            bool v237 = v236 >= v235;
            if (v237) {
              goto exit4;
            }
            unsigned long long v238 = v236 + v224;
            m14 = v238;
            unsigned long long v239 = v236 * 2ull;
            *(sycl_vector<double, 2>*)m15_value = *(sycl_vector<double, 2>*)&b0_value[v239];
            double v240 = m0_total;
            double v241 = m15_value[0ull];
            double v242 = v240 + v241;
            m0_total = v242;
            double v243 = m0_total;
            double v244 = m15_value[1ull];
            double v245 = v243 + v244;
            m0_total = v245;
          }
        } exit4:;
        double v246 = m1_total;
        double v247 = m0_total;
        double v248 = v246 + v247;
        double v249 = v248 - v246;
        double v250 = v247 - v249;
        double v251 = fabs(v250);
        bool v252 = v251 < __longlong_as_double(0x7ff0000000000000ull);
        double v253 = v252 ? v250 : 0.0;
        m1_total = v248;
        m0_total = v253;
      }
    } exit3:;
    unsigned long long v254 = v229 * 2ull;
    unsigned long long v255 = v254 + v223;
    unsigned long long v256 = v224 * 64ull;
    m16 = v255;
    {
      for (;;) {
        unsigned long long v257 = m16;
        bool v258 = v257 >= v1_extent;
        if (v258) {
          goto exit5;
        }
        unsigned long long v259 = v257 + v256;
        m16 = v259;
        bool v260 = v259 < v1_extent;
        unsigned long long v261 = v260 ? v259 : v1_extent;
        m17 = v257;
        {
          for (;;) {
            unsigned long long v262 = m17;
            bool v263 = v262 >= v261;
            if (v263) {
              goto exit6;
            }
            unsigned long long v264 = v262 + v224;
            m17 = v264;
            unsigned long long v265_linear_id = (unsigned long long)v262;
            double v266 = m0_total;
            double v267 = b0_value[v265_linear_id];
            double v268 = v266 + v267;
            m0_total = v268;
          }
        } exit6:;
        double v269 = m1_total;
        double v270 = m0_total;
        double v271 = v269 + v270;
        double v272 = v271 - v269;
        double v273 = v270 - v272;
        double v274 = fabs(v273);
        bool v275 = v274 < __longlong_as_double(0x7ff0000000000000ull);
        double v276 = v275 ? v273 : 0.0;
        m1_total = v271;
        m0_total = v276;
      }
    } exit5:;
    double v277 = m1_total;
    double v278 = m0_total;
    double v279 = v277 + v278;
    unsigned v280 = warpSize;
    unsigned v281 = v220 / v280;
    unsigned v282 = v281 * v280;
    unsigned v283 = v217 - v282;
    unsigned v284 = v220 % v280;
    unsigned v285 = v217 % v280;
    bool v286 = v285 == 0u;
    bool v287 = v280 < v283;
    unsigned v288 = v287 ? v280 : v283;
    unsigned v289 = v286 ? v280 : v288;
    m9 = v279;
    m10 = 1u;
    {
      for (;;) {
        unsigned v290 = m10;
        bool v291 = v290 >= v280;
        if (v291) {
          goto exit7;
        }
        double v292 = m9;
        unsigned long long v293 = __double_as_longlong(v292);
        unsigned v294 = (unsigned)v293;
        unsigned long long v295 = v293 >> 32ull;
        unsigned v296 = (unsigned)v295;
        unsigned v297 = threadIdx.x % warpSize;
        unsigned v298 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
        unsigned v299 = v297 + v290;
        bool v300 = v299 < v298;
        unsigned v301 = v300 ? v299 : v297;
        unsigned v302 = __shfl(v294, v301);
        unsigned v303 = __shfl(v296, v301);
        unsigned long long v304 = (unsigned long long)v302;
        unsigned long long v305 = (unsigned long long)v303;
        unsigned long long v306 = v305 << 32ull;
        unsigned long long v307 = v304 | v306;
        double v308 = __longlong_as_double(v307);
        unsigned v309 = v284 + v290;
        bool v310 = v309 < v289;
        double v311 = v292 + v308;
        double v312 = v310 ? v311 : v292;
        unsigned v313 = v290 * 2u;
        m9 = v312;
        m10 = v313;
      }
    } exit7:;
    double v314 = m9;
    bool v315 = v284 == 0u;
    unsigned v316 = m5_next_half;
    bool v317 = v217 == 1u;
    unsigned v318 = v317 ? 0u : v217;
    unsigned v319 = v316 ^ v318;
    m5_next_half = v319;
    if (v315) {
      unsigned long long v320 = __double_as_longlong(v314);
      unsigned v321 = v281 * 2u;
      unsigned v322 = v316 + v321;
      unsigned v323 = (unsigned)v320;
      unsigned long long v324 = (unsigned long long)v322;
      unsigned long long v325 = v324 + 4ull;
      unsigned v326 = v322 + 1u;
      unsigned long long v327 = v320 >> 32ull;
      unsigned v328 = (unsigned)v327;
      unsigned long long v329 = (unsigned long long)v326;
      unsigned long long v330 = v329 + 4ull;
      ((unsigned*)local_memory)[v325] = v323;
      ((unsigned*)local_memory)[v330] = v328;
    }
    __syncthreads();
    unsigned v331 = v217 + v280;
    unsigned v332 = v331 - 1u;
    unsigned long long v333 = (unsigned long long)v316;
    unsigned long long v334 = v333 + 4ull;
    unsigned long long v335 = v333 + 1ull;
    unsigned long long v336 = v335 + 4ull;
    unsigned v337 = v332 / v280;
    unsigned v338 = ((unsigned*)local_memory)[v334];
    unsigned long long v339 = (unsigned long long)v338;
    unsigned v340 = ((unsigned*)local_memory)[v336];
    unsigned long long v341 = (unsigned long long)v340;
    unsigned long long v342 = v341 << 32ull;
    unsigned long long v343 = v339 | v342;
    double v344 = __longlong_as_double(v343);
    m11 = v344;
    m12 = 0u;
    {
      #pragma unroll 4
      for (;;) {
        unsigned v345 = m12;
        unsigned v346 = v345 + 4u;
        bool v347 = v346 > v337;
        if (v347) {
          goto exit8;
        }
        unsigned long long v348 = (unsigned long long)v345;
        unsigned long long v349 = 2ull * v348;
        unsigned long long v350 = v333 + v349;
        unsigned long long v351 = v350 + 4ull;
        unsigned long long v352 = v350 + 1ull;
        unsigned long long v353 = v352 + 4ull;
        unsigned v354 = v345 + 1u;
        unsigned long long v355 = (unsigned long long)v354;
        unsigned long long v356 = 2ull * v355;
        unsigned long long v357 = v333 + v356;
        unsigned long long v358 = v357 + 4ull;
        unsigned long long v359 = v357 + 1ull;
        unsigned long long v360 = v359 + 4ull;
        unsigned v361 = v345 + 2u;
        unsigned long long v362 = (unsigned long long)v361;
        unsigned long long v363 = 2ull * v362;
        unsigned long long v364 = v333 + v363;
        unsigned long long v365 = v364 + 4ull;
        unsigned long long v366 = v364 + 1ull;
        unsigned long long v367 = v366 + 4ull;
        unsigned v368 = v361 + 1u;
        unsigned long long v369 = (unsigned long long)v368;
        unsigned long long v370 = 2ull * v369;
        unsigned long long v371 = v333 + v370;
        unsigned long long v372 = v371 + 4ull;
        unsigned long long v373 = v371 + 1ull;
        unsigned long long v374 = v373 + 4ull;
        bool v375 = v345 == 0u;
        double v376 = m11;
        unsigned v377 = ((unsigned*)local_memory)[v351];
        unsigned long long v378 = (unsigned long long)v377;
        unsigned v379 = ((unsigned*)local_memory)[v353];
        unsigned long long v380 = (unsigned long long)v379;
        unsigned long long v381 = v380 << 32ull;
        unsigned long long v382 = v378 | v381;
        double v383 = __longlong_as_double(v382);
        unsigned v384 = ((unsigned*)local_memory)[v358];
        unsigned long long v385 = (unsigned long long)v384;
        unsigned v386 = ((unsigned*)local_memory)[v360];
        unsigned long long v387 = (unsigned long long)v386;
        unsigned long long v388 = v387 << 32ull;
        unsigned long long v389 = v385 | v388;
        double v390 = __longlong_as_double(v389);
        double v391 = v383 + v390;
        unsigned v392 = ((unsigned*)local_memory)[v365];
        unsigned long long v393 = (unsigned long long)v392;
        unsigned v394 = ((unsigned*)local_memory)[v367];
        unsigned long long v395 = (unsigned long long)v394;
        unsigned long long v396 = v395 << 32ull;
        unsigned long long v397 = v393 | v396;
        double v398 = __longlong_as_double(v397);
        unsigned v399 = ((unsigned*)local_memory)[v372];
        unsigned long long v400 = (unsigned long long)v399;
        unsigned v401 = ((unsigned*)local_memory)[v374];
        unsigned long long v402 = (unsigned long long)v401;
        unsigned long long v403 = v402 << 32ull;
        unsigned long long v404 = v400 | v403;
        double v405 = __longlong_as_double(v404);
        double v406 = v398 + v405;
        double v407 = v391 + v406;
        double v408 = v376 + v407;
        double v409 = v375 ? v407 : v408;
        m11 = v409;
        m12 = v346;
      }
    } exit8:;
    unsigned v410 = m12;
    bool v411 = 1u < v410;
    unsigned v412 = v411 ? v410 : 1u;
    unsigned v413 = v412 + 2u;
    bool v414 = v413 <= v337;
    m12 = v412;
    if (v414) {
      double v415 = m11;
      unsigned long long v416 = (unsigned long long)v412;
      unsigned long long v417 = 2ull * v416;
      unsigned long long v418 = v333 + v417;
      unsigned long long v419 = v418 + 4ull;
      unsigned long long v420 = v418 + 1ull;
      unsigned long long v421 = v420 + 4ull;
      unsigned v422 = v412 + 1u;
      unsigned long long v423 = (unsigned long long)v422;
      unsigned long long v424 = 2ull * v423;
      unsigned long long v425 = v333 + v424;
      unsigned long long v426 = v425 + 4ull;
      unsigned long long v427 = v425 + 1ull;
      unsigned long long v428 = v427 + 4ull;
      unsigned v429 = ((unsigned*)local_memory)[v419];
      unsigned long long v430 = (unsigned long long)v429;
      unsigned v431 = ((unsigned*)local_memory)[v421];
      unsigned long long v432 = (unsigned long long)v431;
      unsigned long long v433 = v432 << 32ull;
      unsigned long long v434 = v430 | v433;
      double v435 = __longlong_as_double(v434);
      unsigned v436 = ((unsigned*)local_memory)[v426];
      unsigned long long v437 = (unsigned long long)v436;
      unsigned v438 = ((unsigned*)local_memory)[v428];
      unsigned long long v439 = (unsigned long long)v438;
      unsigned long long v440 = v439 << 32ull;
      unsigned long long v441 = v437 | v440;
      double v442 = __longlong_as_double(v441);
      double v443 = v435 + v442;
      double v444 = v415 + v443;
      m11 = v444;
      m12 = v413;
    }
    unsigned v445 = m12;
    bool v446 = v445 < v337;
    if (v446) {
      double v447 = m11;
      unsigned long long v448 = (unsigned long long)v445;
      unsigned long long v449 = 2ull * v448;
      unsigned long long v450 = v333 + v449;
      unsigned long long v451 = v450 + 4ull;
      unsigned long long v452 = v450 + 1ull;
      unsigned long long v453 = v452 + 4ull;
      unsigned v454 = ((unsigned*)local_memory)[v451];
      unsigned long long v455 = (unsigned long long)v454;
      unsigned v456 = ((unsigned*)local_memory)[v453];
      unsigned long long v457 = (unsigned long long)v456;
      unsigned long long v458 = v457 << 32ull;
      unsigned long long v459 = v455 | v458;
      double v460 = __longlong_as_double(v459);
      double v461 = v447 + v460;
      m11 = v461;
    }
    double v462 = m11;
    bool v463 = v220 == 0u;
    if (v463) {
      unsigned long long v464 = __double_as_longlong(v462);
      b2_partial_results[v219] = v464;
    }
  }
}
