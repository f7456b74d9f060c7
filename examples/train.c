// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Data-parallel training. A perceptron with two hidden layers learns which arm
 * of a spiral a point lies on. Every rank draws points of its own, and one
 * allreduce a step averages the gradients. All ranks get the same bits, so their
 * copies of the model never drift apart.
 */
#include <ina/ina.h>
#include <linux/ina.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARMS 3
#define HIDDEN 64
#define BATCH 32
#define STEPS 300
#define RATE 0.05f
#define MOMENTUM 0.9f

/* A layer has a row of weights for each output, which ends with its bias. */
#define WEIGHTS(inputs, outputs) (((inputs) + 1) * (outputs))
#define PARAMETERS \
	(WEIGHTS(2, HIDDEN) + WEIGHTS(HIDDEN, HIDDEN) + WEIGHTS(HIDDEN, ARMS))
#define LAYERS 3

static const int width[LAYERS + 1] = { 2, HIDDEN, HIDDEN, ARMS };
static float model[PARAMETERS], gradient[PARAMETERS], velocity[PARAMETERS];
static float activation[LAYERS + 1][HIDDEN];

static float uniform(float low, float high)
{
	return low + (high - low) * drand48();
}

static void start_model(void)
{
	float *weight = model;

	for (int l = 0; l < LAYERS; l++) {
		float bound = sqrtf(3.0f / width[l]);

		for (int i = 0; i < WEIGHTS(width[l], width[l + 1]); i++)
			*weight++ = uniform(-bound, bound);
	}
}

/* Returns the point's arm. */
static int draw_point(float *point)
{
	int arm = lrand48() % ARMS;
	float radius = uniform(0.1f, 1);
	float angle = 2 * M_PI * (radius + (arm + uniform(0, 0.5f)) / ARMS);

	point[0] = radius * cosf(angle);
	point[1] = radius * sinf(angle);
	return arm;
}

static void forward(void)
{
	const float *weight = model;

	for (int l = 0; l < LAYERS; l++)
		for (int out = 0; out < width[l + 1]; out++) {
			float sum = 0;

			for (int in = 0; in < width[l]; in++)
				sum += *weight++ * activation[l][in];
			sum += *weight++;
			activation[l + 1][out] =
				l == LAYERS - 1 || sum > 0 ? sum : 0;
		}
}

/* Returns the cross-entropy, and sets its slope for each output. */
static float score(int arm, float *slope)
{
	const float *output = activation[LAYERS];
	float total = 0;

	for (int i = 0; i < ARMS; i++)
		total += expf(output[i] - output[arm]);
	for (int i = 0; i < ARMS; i++)
		slope[i] = expf(output[i] - output[arm]) / total - (i == arm);
	return logf(total);
}

static void backward(float slope[HIDDEN])
{
	int layer = PARAMETERS;

	for (int l = LAYERS - 1; l >= 0; l--) {
		float below[HIDDEN] = { 0 };
		int w;

		layer -= WEIGHTS(width[l], width[l + 1]);
		w = layer;
		for (int out = 0; out < width[l + 1]; out++) {
			for (int in = 0; in < width[l]; in++, w++) {
				gradient[w] += slope[out] * activation[l][in];
				below[in] += slope[out] * model[w];
			}
			gradient[w++] += slope[out];
		}
		for (int in = 0; in < width[l]; in++)
			slope[in] = activation[l][in] > 0 ? below[in] : 0;
	}
}

static int train_step(struct ina_comm *comm, float *loss)
{
	int err;

	*loss = 0;
	memset(gradient, 0, sizeof(gradient));
	for (int i = 0; i < BATCH; i++) {
		int arm = draw_point(activation[0]);
		float slope[HIDDEN];

		forward();
		*loss += score(arm, slope) / BATCH;
		backward(slope);
	}

	err = ina_allreduce(comm, gradient, gradient, PARAMETERS, INA_FLOAT32,
			    INA_AVG);
	if (err)
		return err;

	for (int i = 0; i < PARAMETERS; i++) {
		velocity[i] = MOMENTUM * velocity[i] + gradient[i] / BATCH;
		model[i] -= RATE * velocity[i];
	}
	return 0;
}

static int train(struct ina_comm *comm)
{
	srand48(0);
	start_model();
	srand48(1 + ina_rank(comm));

	for (int step = 0; step <= STEPS; step++) {
		float loss;

		if (train_step(comm, &loss))
			return -1;
		if (step % (STEPS / 10))
			continue;
		if (ina_allreduce(comm, &loss, &loss, 1, INA_FLOAT32, INA_AVG))
			return -1;
		if (ina_rank(comm) == 0)
			printf("step %3d  loss %.4f\n", step, loss);
	}
	return 0;
}

static void report(struct ina_comm *comm)
{
	struct ina_info info;

	if (ina_get_info(comm, &info, sizeof(info)) || !info.counters.fragments)
		return;
	printf("%.1f%% of %llu fragments were merged in the switch\n",
	       100.0 * info.counters.merged / info.counters.fragments,
	       info.counters.fragments);
}

int main(void)
{
	struct ina_comm *comm;
	int err;

	setlinebuf(stdout);
	if (ina_init(&comm)) {
		fprintf(stderr, "train: %s\n", ina_last_error(NULL));
		return 1;
	}
	err = train(comm);
	if (err)
		fprintf(stderr, "train: %s\n", ina_last_error(comm));
	else if (ina_rank(comm) == 0)
		report(comm);
	ina_destroy(comm);
	return err ? 1 : 0;
}
