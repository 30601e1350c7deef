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
      unsigned long long v120 = v118 + 1ull;
      unsigned long long v121 = v120 + 4ull;
      unsigned v122 = ((unsigned*)local_memory)[v119];
      unsigned long long v123 = (unsigned long long)v122;
      unsigned v124 = ((unsigned*)local_memory)[v121];
      unsigned long long v125 = (unsigned long long)v124;
      unsigned long long v126 = v125 << 32ull;
      unsigned long long v127 = v123 | v126;
      double v128 = __longlong_as_double(v127);
      m6 = v128;
      m7 = 1u;
    } else {
      unsigned long long v129 = (unsigned long long)v107;
      unsigned long long v130 = v129 + 4ull;
      unsigned long long v131 = v129 + 1ull;
      unsigned long long v132 = v131 + 4ull;
      unsigned long long v133 = v129 + 2ull;
      unsigned long long v134 = v133 + 4ull;
      unsigned long long v135 = v133 + 1ull;
      unsigned long long v136 = v135 + 4ull;
      unsigned long long v137 = v130 + 4ull;
      unsigned long long v138 = v130 + 1ull;
      unsigned long long v139 = v138 + 4ull;
      unsigned long long v140 = v129 + 6ull;
      unsigned long long v141 = v140 + 4ull;
      unsigned long long v142 = v140 + 1ull;
      unsigned long long v143 = v142 + 4ull;
      unsigned v144 = ((unsigned*)local_memory)[v130];
      unsigned long long v145 = (unsigned long long)v144;
      unsigned v146 = ((unsigned*)local_memory)[v132];
      unsigned long long v147 = (unsigned long long)v146;
      unsigned long long v148 = v147 << 32ull;
      unsigned long long v149 = v145 | v148;
      double v150 = __longlong_as_double(v149);
      unsigned v151 = ((unsigned*)local_memory)[v134];
      unsigned long long v152 = (unsigned long long)v151;
      unsigned v153 = ((unsigned*)local_memory)[v136];
      unsigned long long v154 = (unsigned long long)v153;
      unsigned long long v155 = v154 << 32ull;
      unsigned long long v156 = v152 | v155;
      double v157 = __longlong_as_double(v156);
      double v158 = v150 + v157;
      unsigned v159 = ((unsigned*)local_memory)[v137];
      unsigned long long v160 = (unsigned long long)v159;
      unsigned v161 = ((unsigned*)local_memory)[v139];
      unsigned long long v162 = (unsigned long long)v161;
      unsigned long long v163 = v162 << 32ull;
      unsigned long long v164 = v160 | v163;
      double v165 = __longlong_as_double(v164);
      unsigned v166 = ((unsigned*)local_memory)[v141];
      unsigned long long v167 = (unsigned long long)v166;
      unsigned v168 = ((unsigned*)local_memory)[v143];
      unsigned long long v169 = (unsigned long long)v168;
      unsigned long long v170 = v169 << 32ull;
      unsigned long long v171 = v167 | v170;
      double v172 = __longlong_as_double(v171);
      double v173 = v165 + v172;
      double v174 = v158 + v173;
      m6 = v174;
      m7 = 4u;
    }
    double v175 = m6;
    unsigned v176 = m7;
    m8 = v175;
    m9 = v176;
    {
      #pragma unroll 4
      for (;;) {
        unsigned v177 = m9;
        unsigned v178 = v177 + 4u;
        bool v179 = v178 > v116;
        if (v179) {
          goto exit6;
        }
        double v180 = m8;
        unsigned long long v181 = (unsigned long long)v107;
        unsigned long long v182 = (unsigned long long)v177;
        unsigned long long v183 = 2ull * v182;
        unsigned long long v184 = v181 + v183;
        unsigned long long v185 = v184 + 4ull;
        unsigned long long v186 = v184 + 1ull;
        unsigned long long v187 = v186 + 4ull;
        unsigned v188 = v177 + 1u;
        unsigned long long v189 = (unsigned long long)v188;
        unsigned long long v190 = 2ull * v189;
        unsigned long long v191 = v181 + v190;
        unsigned long long v192 = v191 + 4ull;
        unsigned long long v193 = v191 + 1ull;
        unsigned long long v194 = v193 + 4ull;
        unsigned v195 = v177 + 2u;
        unsigned long long v196 = (unsigned long long)v195;
        unsigned long long v197 = 2ull * v196;
        unsigned long long v198 = v181 + v197;
        unsigned long long v199 = v198 + 4ull;
        unsigned long long v200 = v198 + 1ull;
        unsigned long long v201 = v200 + 4ull;
        unsigned v202 = v195 + 1u;
        unsigned long long v203 = (unsigned long long)v202;
        unsigned long long v204 = 2ull * v203;
        unsigned long long v205 = v181 + v204;
        unsigned long long v206 = v205 + 4ull;
        unsigned long long v207 = v205 + 1ull;
        unsigned long long v208 = v207 + 4ull;
        unsigned v209 = ((unsigned*)local_memory)[v185];
        unsigned long long v210 = (unsigned long long)v209;
        unsigned v211 = ((unsigned*)local_memory)[v187];
        unsigned long long v212 = (unsigned long long)v211;
        unsigned long long v213 = v212 << 32ull;
        unsigned long long v214 = v210 | v213;
        double v215 = __longlong_as_double(v214);
        unsigned v216 = ((unsigned*)local_memory)[v192];
        unsigned long long v217 = (unsigned long long)v216;
        unsigned v218 = ((unsigned*)local_memory)[v194];
        unsigned long long v219 = (unsigned long long)v218;
        unsigned long long v220 = v219 << 32ull;
        unsigned long long v221 = v217 | v220;
        double v222 = __longlong_as_double(v221);
        double v223 = v215 + v222;
        unsigned v224 = ((unsigned*)local_memory)[v199];
        unsigned long long v225 = (unsigned long long)v224;
        unsigned v226 = ((unsigned*)local_memory)[v201];
        unsigned long long v227 = (unsigned long long)v226;
        unsigned long long v228 = v227 << 32ull;
        unsigned long long v229 = v225 | v228;
        double v230 = __longlong_as_double(v229);
        unsigned v231 = ((unsigned*)local_memory)[v206];
        unsigned long long v232 = (unsigned long long)v231;
        unsigned v233 = ((unsigned*)local_memory)[v208];
        unsigned long long v234 = (unsigned long long)v233;
        unsigned long long v235 = v234 << 32ull;
        unsigned long long v236 = v232 | v235;
        double v237 = __longlong_as_double(v236);
        double v238 = v230 + v237;
        double v239 = v223 + v238;
        double v240 = v180 + v239;
        m8 = v240;
        m9 = v178;
      }
    } exit6:;
    unsigned v241 = m9;
    unsigned v242 = v241 + 2u;
    bool v243 = v242 <= v116;
    if (v243) {
      double v244 = m8;
      unsigned long long v245 = (unsigned long long)v107;
      unsigned long long v246 = (unsigned long long)v241;
      unsigned long long v247 = 2ull * v246;
      unsigned long long v248 = v245 + v247;
      unsigned long long v249 = v248 + 4ull;
      unsigned long long v250 = v248 + 1ull;
      unsigned long long v251 = v250 + 4ull;
      unsigned v252 = v241 + 1u;
      unsigned long long v253 = (unsigned long long)v252;
      unsigned long long v254 = 2ull * v253;
      unsigned long long v255 = v245 + v254;
      unsigned long long v256 = v255 + 4ull;
      unsigned long long v257 = v255 + 1ull;
      unsigned long long v258 = v257 + 4ull;
      unsigned v259 = ((unsigned*)local_memory)[v249];
      unsigned long long v260 = (unsigned long long)v259;
      unsigned v261 = ((unsigned*)local_memory)[v251];
      unsigned long long v262 = (unsigned long long)v261;
      unsigned long long v263 = v262 << 32ull;
      unsigned long long v264 = v260 | v263;
      double v265 = __longlong_as_double(v264);
      unsigned v266 = ((unsigned*)local_memory)[v256];
      unsigned long long v267 = (unsigned long long)v266;
      unsigned v268 = ((unsigned*)local_memory)[v258];
      unsigned long long v269 = (unsigned long long)v268;
      unsigned long long v270 = v269 << 32ull;
      unsigned long long v271 = v267 | v270;
      double v272 = __longlong_as_double(v271);
      double v273 = v265 + v272;
      double v274 = v244 + v273;
      m8 = v274;
      m9 = v242;
    }
    unsigned v275 = m9;
    bool v276 = v275 < v116;
    if (v276) {
      double v277 = m8;
      unsigned long long v278 = (unsigned long long)v107;
      unsigned long long v279 = (unsigned long long)v275;
      unsigned long long v280 = 2ull * v279;
      unsigned long long v281 = v278 + v280;
      unsigned long long v282 = v281 + 4ull;
      unsigned long long v283 = v281 + 1ull;
      unsigned long long v284 = v283 + 4ull;
      unsigned v285 = ((unsigned*)local_memory)[v282];
      unsigned long long v286 = (unsigned long long)v285;
      unsigned v287 = ((unsigned*)local_memory)[v284];
      unsigned long long v288 = (unsigned long long)v287;
      unsigned long long v289 = v288 << 32ull;
      unsigned long long v290 = v286 | v289;
      double v291 = __longlong_as_double(v290);
      double v292 = v277 + v291;
      m8 = v292;
    }
    double v293 = m8;
    bool v294 = v104 == 0u;
    m10 = v293;
    if (v294) {
      bool v295 = v0_overwrite == 0ull;
      if (v295) {
        double v296 = b1_total[0ull];
        double v297 = v296 + v293;
        m10 = v297;
      }
      double v298 = m10;
      b1_total[0ull] = v298;
    }
  } else {
    {
      m34_skipping = 0u;
      {
        unsigned v299 = blockDim.x;
        m35 = v299;
        unsigned long long v300 = (unsigned long long)v299;
        unsigned long long v301 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
        m36 = v301;
        unsigned v302 = threadIdx.x;
        m37 = v302;
        unsigned long long v303 = (unsigned long long)v302;
        unsigned long long v304 = v301 * v300;
        unsigned long long v305 = v304 + v303;
        unsigned long long v306 = v2_groups * v300;
        unsigned long long v307 = (unsigned long long)b0_value;
        unsigned long long v308 = v307 & 15ull;
        bool v309 = v308 == 0ull;
        unsigned long long v310 = v1_extent / 2ull;
        unsigned long long v311 = v309 ? v310 : 0ull;
        unsigned long long v312 = v311 * 2ull;
        unsigned long long v313 = v306 * 32ull;
        m17 = v305;
        {
          for (;;) {
            unsigned long long v314 = m17;
            bool v315 = v314 >= v311;
            if (v315) {
              goto exit7;
            }
            unsigned long long v316 = v314 + v313;
            m17 = v316;
            bool v317 = v316 < v311;
            unsigned long long v318 = v317 ? v316 : v311;
            m18 = v314;
            {
              for (;;) {
                unsigned long long v319 = m18;
                bool v320 = v319 >= v318;
                if (v320) {
                  goto exit8;
                }
                unsigned long long v321 = v319 + v306;
                m18 = v321;
                unsigned long long v322 = v319 * 2ull;
                *(sycl_vector<double, 2>*)m19_value = *(sycl_vector<double, 2>*)&b0_value[v322];
                double v323 = m0_total;
                double v324 = m19_value[0ull];
                double v325 = v323 + v324;
                m0_total = v325;
                double v326 = m0_total;
                double v327 = m19_value[1ull];
                double v328 = v326 + v327;
                m0_total = v328;
              }
            } exit8:;
            double v329 = m1_total;
            double v330 = m0_total;
            double v331 = v329 + v330;
            double v332 = v331 - v329;
            double v333 = v330 - v332;
            double v334 = fabs(v333);
            bool v335 = v334 < __longlong_as_double(0x7ff0000000000000ull);
            double v336 = v335 ? v333 : 0.0;
            m1_total = v331;
            m0_total = v336;
          }
        } exit7:;
        unsigned long long v337 = v312 + v305;
        unsigned long long v338 = v306 * 64ull;
        m20 = v337;
        {
          for (;;) {
            unsigned long long v339 = m20;
            bool v340 = v339 >= v1_extent;
            if (v340) {
              goto exit9;
            }
            unsigned long long v341 = v339 + v338;
            m20 = v341;
            bool v342 = v341 < v1_extent;
            unsigned long long v343 = v342 ? v341 : v1_extent;
            m21 = v339;
            {
              for (;;) {
                unsigned long long v344 = m21;
                bool v345 = v344 >= v343;
                if (v345) {
                  goto exit10;
                }
                unsigned long long v346 = v344 + v306;
                m21 = v346;
                unsigned long long v347_linear_id = (unsigned long long)v344;
                double v348 = m0_total;
                double v349 = b0_value[v347_linear_id];
                double v350 = v348 + v349;
                m0_total = v350;
              }
            } exit10:;
            double v351 = m1_total;
            double v352 = m0_total;
            double v353 = v351 + v352;
            double v354 = v353 - v351;
            double v355 = v352 - v354;
            double v356 = fabs(v355);
            bool v357 = v356 < __longlong_as_double(0x7ff0000000000000ull);
            double v358 = v357 ? v355 : 0.0;
            m1_total = v353;
            m0_total = v358;
          }
        } exit9:;
        double v359 = m1_total;
        double v360 = m0_total;
        double v361 = v359 + v360;
        unsigned v362 = warpSize;
        m38 = v362;
        bool v363 = v362 == 0u;
        if (v363) {
          b3_fault_codes[v4_fault_slot] = 1u;
          m34_skipping = 1u;
          goto exit11;
        }
        unsigned v364 = v302 / v362;
        m39 = v364;
        unsigned v365 = v364 * v362;
        unsigned v366 = v299 - v365;
        unsigned v367 = v302 % v362;
        m40 = v367;
        unsigned v368 = v299 % v362;
        bool v369 = v368 == 0u;
        bool v370 = v362 < v366;
        unsigned v371 = v370 ? v362 : v366;
        unsigned v372 = v369 ? v362 : v371;
        m41 = v372;
        m11 = v361;
        m12 = 1u;
      } exit11:;
      unsigned v373 = m38;
      m53 = v373;
      unsigned v374 = m39;
      unsigned v375 = m40;
      unsigned v376 = m41;
      unsigned v377 = m35;
      m54 = v377;
      unsigned long long v378 = m36;
      m55 = v378;
      unsigned v379 = m37;
      m56 = v379;
      {
        unsigned v380 = m34_skipping;
        bool v381 = v380 == 1u;
        bool v382 = __any(v381);
        if (v382) {
          m47_skipping = 1u;
          goto exit12;
        }
        {
          for (;;) {
            unsigned v383 = m34_skipping;
            bool v384 = v383 == 0u;
            bool v385 = !v384;
            {
              if (v385) {
                goto exit13;
              }
              unsigned v386 = m12;
              m42 = v386;
              bool v387 = v386 >= v373;
              if (v387) {
                m34_skipping = 3u;
                goto exit13;
              }
              double v388 = m11;
              m43 = v388;
              unsigned long long v389 = __double_as_longlong(v388);
              unsigned v390 = (unsigned)v389;
              m44 = v390;
              unsigned long long v391 = v389 >> 32ull;
              unsigned v392 = (unsigned)v391;
              m45 = v392;
              unsigned v393 = threadIdx.x % warpSize;
              unsigned v394 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
              unsigned v395 = v393 + v386;
              bool v396 = v395 < v394;
              unsigned v397 = v396 ? v395 : v393;
              m46 = v397;
            } exit13:;
            unsigned v398 = m42;
            double v399 = m43;
            unsigned v400 = m44;
            unsigned v401 = m45;
            unsigned v402 = m46;
            unsigned v403 = m34_skipping;
            bool v404 = v403 == 3u;
            if (v404) {
              goto exit14;
            }
            unsigned v405 = __shfl(v400, v402);
            unsigned v406 = __shfl(v401, v402);
            unsigned long long v407 = (unsigned long long)v405;
            unsigned long long v408 = (unsigned long long)v406;
            unsigned long long v409 = v408 << 32ull;
            unsigned long long v410 = v407 | v409;
            double v411 = __longlong_as_double(v410);
            unsigned v412 = v375 + v398;
            bool v413 = v412 < v376;
            double v414 = v399 + v411;
            double v415 = v413 ? v414 : v399;
            unsigned v416 = v398 * 2u;
            m11 = v415;
            m12 = v416;
          }
        } exit14:;
      } exit15:;
      unsigned v417 = m34_skipping;
      bool v418 = v417 == 3u;
      if (v418) {
        m34_skipping = 0u;
      }
      double v419 = m11;
      bool v420 = v375 == 0u;
      unsigned v421 = m5_next_half;
      m57 = v421;
      bool v422 = v377 == 1u;
      unsigned v423 = v422 ? 0u : v377;
      unsigned v424 = v421 ^ v423;
      m5_next_half = v424;
      if (v420) {
        unsigned long long v425 = __double_as_longlong(v419);
        unsigned v426 = v374 * 2u;
        unsigned v427 = v421 + v426;
        unsigned v428 = (unsigned)v425;
        unsigned long long v429 = (unsigned long long)v427;
        unsigned long long v430 = v429 + 4ull;
        unsigned v431 = v427 + 1u;
        unsigned long long v432 = v425 >> 32ull;
        unsigned v433 = (unsigned)v432;
        unsigned long long v434 = (unsigned long long)v431;
        unsigned long long v435 = v434 + 4ull;
        ((unsigned*)local_memory)[v430] = v428;
        ((unsigned*)local_memory)[v435] = v433;
      }
    } exit12:;
    unsigned v436 = m53;
    unsigned v437 = m57;
    unsigned v438 = m54;
    unsigned long long v439 = m55;
    unsigned v440 = m56;
    unsigned v441 = m47_skipping;
    bool v442 = v441 == 1u;
    unsigned long long v443 = m48_flag;
    if (v442) {
      ((unsigned*)local_memory)[v443] = 1u;
    }
    __syncthreads();
    unsigned v444 = ((unsigned*)local_memory)[v443];
    bool v445 = v444 != 0u;
    if (v445) {
      return;
    }
    unsigned long long v446 = v443 ^ 1ull;
    m48_flag = v446;
    unsigned v447 = v438 + v436;
    unsigned v448 = v447 - 1u;
    unsigned v449 = v448 / v436;
    bool v450 = v449 < 4u;
    if (v450) {
      unsigned long long v451 = (unsigned long long)v437;
      unsigned long long v452 = v451 + 4ull;
      unsigned long long v453 = v451 + 1ull;
      unsigned long long v454 = v453 + 4ull;
      unsigned v455 = ((unsigned*)local_memory)[v452];
      unsigned long long v456 = (unsigned long long)v455;
      unsigned v457 = ((unsigned*)local_memory)[v454];
      unsigned long long v458 = (unsigned long long)v457;
      unsigned long long v459 = v458 << 32ull;
      unsigned long long v460 = v456 | v459;
      double v461 = __longlong_as_double(v460);
      m13 = v461;
      m14 = 1u;
    } else {
      unsigned long long v462 = (unsigned long long)v437;
      unsigned long long v463 = v462 + 4ull;
      unsigned long long v464 = v462 + 1ull;
      unsigned long long v465 = v464 + 4ull;
      unsigned long long v466 = v462 + 2ull;
      unsigned long long v467 = v466 + 4ull;
      unsigned long long v468 = v466 + 1ull;
      unsigned long long v469 = v468 + 4ull;
      unsigned long long v470 = v463 + 4ull;
      unsigned long long v471 = v463 + 1ull;
      unsigned long long v472 = v471 + 4ull;
      unsigned long long v473 = v462 + 6ull;
      unsigned long long v474 = v473 + 4ull;
      unsigned long long v475 = v473 + 1ull;
      unsigned long long v476 = v475 + 4ull;
      unsigned v477 = ((unsigned*)local_memory)[v463];
      unsigned long long v478 = (unsigned long long)v477;
      unsigned v479 = ((unsigned*)local_memory)[v465];
      unsigned long long v480 = (unsigned long long)v479;
      unsigned long long v481 = v480 << 32ull;
      unsigned long long v482 = v478 | v481;
      double v483 = __longlong_as_double(v482);
      unsigned v484 = ((unsigned*)local_memory)[v467];
      unsigned long long v485 = (unsigned long long)v484;
      unsigned v486 = ((unsigned*)local_memory)[v469];
      unsigned long long v487 = (unsigned long long)v486;
      unsigned long long v488 = v487 << 32ull;
      unsigned long long v489 = v485 | v488;
      double v490 = __longlong_as_double(v489);
      double v491 = v483 + v490;
      unsigned v492 = ((unsigned*)local_memory)[v470];
      unsigned long long v493 = (unsigned long long)v492;
      unsigned v494 = ((unsigned*)local_memory)[v472];
      unsigned long long v495 = (unsigned long long)v494;
      unsigned long long v496 = v495 << 32ull;
      unsigned long long v497 = v493 | v496;
      double v498 = __longlong_as_double(v497);
      unsigned v499 = ((unsigned*)local_memory)[v474];
      unsigned long long v500 = (unsigned long long)v499;
      unsigned v501 = ((unsigned*)local_memory)[v476];
      unsigned long long v502 = (unsigned long long)v501;
      unsigned long long v503 = v502 << 32ull;
      unsigned long long v504 = v500 | v503;
      double v505 = __longlong_as_double(v504);
      double v506 = v498 + v505;
      double v507 = v491 + v506;
      m13 = v507;
      m14 = 4u;
    }
    double v508 = m13;
    unsigned v509 = m14;
    m15 = v508;
    m16 = v509;
    {
      #pragma unroll 4
      for (;;) {
        unsigned v510 = m16;
        unsigned v511 = v510 + 4u;
        bool v512 = v511 > v449;
        if (v512) {
          goto exit16;
        }
        double v513 = m15;
        unsigned long long v514 = (unsigned long long)v437;
        unsigned long long v515 = (unsigned long long)v510;
        unsigned long long v516 = 2ull * v515;
        unsigned long long v517 = v514 + v516;
        unsigned long long v518 = v517 + 4ull;
        unsigned long long v519 = v517 + 1ull;
        unsigned long long v520 = v519 + 4ull;
        unsigned v521 = v510 + 1u;
        unsigned long long v522 = (unsigned long long)v521;
        unsigned long long v523 = 2ull * v522;
        unsigned long long v524 = v514 + v523;
        unsigned long long v525 = v524 + 4ull;
        unsigned long long v526 = v524 + 1ull;
        unsigned long long v527 = v526 + 4ull;
        unsigned v528 = v510 + 2u;
        unsigned long long v529 = (unsigned long long)v528;
        unsigned long long v530 = 2ull * v529;
        unsigned long long v531 = v514 + v530;
        unsigned long long v532 = v531 + 4ull;
        unsigned long long v533 = v531 + 1ull;
        unsigned long long v534 = v533 + 4ull;
        unsigned v535 = v528 + 1u;
        unsigned long long v536 = (unsigned long long)v535;
        unsigned long long v537 = 2ull * v536;
        unsigned long long v538 = v514 + v537;
        unsigned long long v539 = v538 + 4ull;
        unsigned long long v540 = v538 + 1ull;
        unsigned long long v541 = v540 + 4ull;
        unsigned v542 = ((unsigned*)local_memory)[v518];
        unsigned long long v543 = (unsigned long long)v542;
        unsigned v544 = ((unsigned*)local_memory)[v520];
        unsigned long long v545 = (unsigned long long)v544;
        unsigned long long v546 = v545 << 32ull;
        unsigned long long v547 = v543 | v546;
        double v548 = __longlong_as_double(v547);
        unsigned v549 = ((unsigned*)local_memory)[v525];
        unsigned long long v550 = (unsigned long long)v549;
        unsigned v551 = ((unsigned*)local_memory)[v527];
        unsigned long long v552 = (unsigned long long)v551;
        unsigned long long v553 = v552 << 32ull;
        unsigned long long v554 = v550 | v553;
        double v555 = __longlong_as_double(v554);
        double v556 = v548 + v555;
        unsigned v557 = ((unsigned*)local_memory)[v532];
        unsigned long long v558 = (unsigned long long)v557;
        unsigned v559 = ((unsigned*)local_memory)[v534];
        unsigned long long v560 = (unsigned long long)v559;
        unsigned long long v561 = v560 << 32ull;
        unsigned long long v562 = v558 | v561;
        double v563 = __longlong_as_double(v562);
        unsigned v564 = ((unsigned*)local_memory)[v539];
        unsigned long long v565 = (unsigned long long)v564;
        unsigned v566 = ((unsigned*)local_memory)[v541];
        unsigned long long v567 = (unsigned long long)v566;
        unsigned long long v568 = v567 << 32ull;
        unsigned long long v569 = v565 | v568;
        double v570 = __longlong_as_double(v569);
        double v571 = v563 + v570;
        double v572 = v556 + v571;
        double v573 = v513 + v572;
        m15 = v573;
        m16 = v511;
      }
    } exit16:;
    unsigned v574 = m16;
    unsigned v575 = v574 + 2u;
    bool v576 = v575 <= v449;
    if (v576) {
      double v577 = m15;
      unsigned long long v578 = (unsigned long long)v437;
      unsigned long long v579 = (unsigned long long)v574;
      unsigned long long v580 = 2ull * v579;
      unsigned long long v581 = v578 + v580;
      unsigned long long v582 = v581 + 4ull;
      unsigned long long v583 = v581 + 1ull;
      unsigned long long v584 = v583 + 4ull;
      unsigned v585 = v574 + 1u;
      unsigned long long v586 = (unsigned long long)v585;
      unsigned long long v587 = 2ull * v586;
      unsigned long long v588 = v578 + v587;
      unsigned long long v589 = v588 + 4ull;
      unsigned long long v590 = v588 + 1ull;
      unsigned long long v591 = v590 + 4ull;
      unsigned v592 = ((unsigned*)local_memory)[v582];
      unsigned long long v593 = (unsigned long long)v592;
      unsigned v594 = ((unsigned*)local_memory)[v584];
      unsigned long long v595 = (unsigned long long)v594;
      unsigned long long v596 = v595 << 32ull;
      unsigned long long v597 = v593 | v596;
      double v598 = __longlong_as_double(v597);
      unsigned v599 = ((unsigned*)local_memory)[v589];
      unsigned long long v600 = (unsigned long long)v599;
      unsigned v601 = ((unsigned*)local_memory)[v591];
      unsigned long long v602 = (unsigned long long)v601;
      unsigned long long v603 = v602 << 32ull;
      unsigned long long v604 = v600 | v603;
      double v605 = __longlong_as_double(v604);
      double v606 = v598 + v605;
      double v607 = v577 + v606;
      m15 = v607;
      m16 = v575;
    }
    unsigned v608 = m16;
    bool v609 = v608 < v449;
    if (v609) {
      double v610 = m15;
      unsigned long long v611 = (unsigned long long)v437;
      unsigned long long v612 = (unsigned long long)v608;
      unsigned long long v613 = 2ull * v612;
      unsigned long long v614 = v611 + v613;
      unsigned long long v615 = v614 + 4ull;
      unsigned long long v616 = v614 + 1ull;
      unsigned long long v617 = v616 + 4ull;
      unsigned v618 = ((unsigned*)local_memory)[v615];
      unsigned long long v619 = (unsigned long long)v618;
      unsigned v620 = ((unsigned*)local_memory)[v617];
      unsigned long long v621 = (unsigned long long)v620;
      unsigned long long v622 = v621 << 32ull;
      unsigned long long v623 = v619 | v622;
      double v624 = __longlong_as_double(v623);
      double v625 = v610 + v624;
      m15 = v625;
    }
    double v626 = m15;
    bool v627 = v440 == 0u;
    if (v627) {
      unsigned long long v628 = __double_as_longlong(v626);
      b2_partial_results[v439] = v628;
    }
  }
}
