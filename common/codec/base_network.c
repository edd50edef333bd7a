/* Every sum runs in a fixed order, and the inner loops run across sums, so vector code gives the same bits. */
#include "common/codec/base_network.h"

#include "common/codec/base_front.h"

/* Faster learning suits meshes that are unlike the training set, and costs a little on those that are like it. */
static const float LEARNING_RATE = 1.0f / 1024;

/* Bounds inputs, hidden units and pulls, so that no data can drive a weight to infinity. */
static const float SIGNAL_LIMIT = 4;

enum { OUTPUT_WEIGHTS = NETWORK_INPUTS * NETWORK_HIDDEN };

void network_init(base_network *network) {
    for (int i = 0; i < NETWORK_WEIGHTS; i++) network->weights[i] = (float)BASE_PRIOR[i] / PRIOR_ONE;
    network->rate = LEARNING_RATE;
}

static inline void add_scaled(float *restrict sums, const float *restrict terms, float factor, int count) {
    for (int i = 0; i < count; i++) sums[i] += terms[i] * factor;
}

void network_run(base_network *network) {
    float sums[NETWORK_HIDDEN] = {0}, outputs[NETWORK_OUTPUTS] = {0};
    for (size_t i = 0; i < NETWORK_INPUTS; i++) {
        network->inputs[i] = clamped(network->inputs[i], -SIGNAL_LIMIT, SIGNAL_LIMIT);
        add_scaled(sums, &network->weights[i * NETWORK_HIDDEN], network->inputs[i], NETWORK_HIDDEN);
    }
    sums[0] = 1; /* carries the outputs' biases */
    for (size_t j = 0; j < NETWORK_HIDDEN; j++) network->hidden[j] = clamped(sums[j], 0, SIGNAL_LIMIT);
    for (size_t j = 0; j < NETWORK_HIDDEN; j++)
        add_scaled(outputs, &network->weights[OUTPUT_WEIGHTS + j * NETWORK_OUTPUTS], network->hidden[j],
                   NETWORK_OUTPUTS);
    for (size_t k = 0; k < NETWORK_OUTPUTS; k++) network->outputs[k] = outputs[k];
}

void network_learn(base_network *network, const float pulls[NETWORK_OUTPUTS]) {
    float steps[NETWORK_OUTPUTS], hidden_steps[NETWORK_HIDDEN] = {0};
    for (size_t k = 0; k < NETWORK_OUTPUTS; k++)
        steps[k] = clamped(pulls[k], -SIGNAL_LIMIT, SIGNAL_LIMIT) * network->rate;
    for (size_t j = 0; j < NETWORK_HIDDEN; j++) {
        float *weights = &network->weights[OUTPUT_WEIGHTS + j * NETWORK_OUTPUTS], level = network->hidden[j];
        if (level == 0) continue;
        if (level < SIGNAL_LIMIT)
            for (size_t k = 0; k < NETWORK_OUTPUTS; k++) hidden_steps[j] += weights[k] * steps[k];
        add_scaled(weights, steps, level, NETWORK_OUTPUTS);
    }
    for (size_t i = 0; i < NETWORK_INPUTS; i++)
        add_scaled(&network->weights[i * NETWORK_HIDDEN], hidden_steps, network->inputs[i], NETWORK_HIDDEN);
}
