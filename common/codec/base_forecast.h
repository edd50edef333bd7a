/* Foresees the face on a gate from the shape of the mesh round it, and codes what comes against that forecast. */
#pragma once

#include "common/codec/base_front.h"
#include "common/codec/base_network.h"
#include "common/codec/base_spread.h"

typedef enum { ASK_PREVIOUS, ASK_NEW, ASK_NEXT } apex_question;

typedef struct {
    base_network *network;
    float usual_length;    /* running means: of `unit`, */
    float usual_misses[2]; /* and of a new vertex's distance from its forecast, along the surface and off it */

    /* For the present gate. */
    vec3 origin, frame[3]; /* along the gate, across it and along the normal */
    float unit;            /* a typical edge's length here */
    float pulls[NETWORK_OUTPUTS];
} base_forecast;

void forecast_gate(base_forecast *forecast, const base_front *front, uint32_t gate);

bool forecast_code_answer(base_forecast *forecast, range_coder *coder, apex_question question, bool answer);

/* Where a new apex would most likely be. */
vec3 forecast_apex(const base_forecast *forecast);

vec3 forecast_code_apex(base_forecast *forecast, range_coder *coder, int32_t grid, vec3 apex);
