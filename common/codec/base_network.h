/* A perceptron with one hidden layer. It starts from trained weights and goes on learning from what it codes. */
#pragma once

#include <stdint.h>

enum { NETWORK_INPUTS = 40, NETWORK_HIDDEN = 32, NETWORK_OUTPUTS = 12 };
enum { NETWORK_WEIGHTS = (NETWORK_INPUTS + NETWORK_OUTPUTS) * NETWORK_HIDDEN, PRIOR_ONE = 64 };

/* The trained weights, times PRIOR_ONE. */
extern const int8_t BASE_PRIOR[NETWORK_WEIGHTS];

typedef struct {
    float weights[NETWORK_WEIGHTS]; /* by input then hidden unit; after those, by hidden unit then output */
    float rate;
    float inputs[NETWORK_INPUTS], hidden[NETWORK_HIDDEN], outputs[NETWORK_OUTPUTS];
} base_network;

void network_init(base_network *network);

/* From `inputs` to `outputs`. */
void network_run(base_network *network);

/* One step of gradient descent after network_run; `pulls` says which way each output should have gone. */
void network_learn(base_network *network, const float pulls[NETWORK_OUTPUTS]);
