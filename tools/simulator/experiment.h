/* An experiment file, checked and with its defaults filled in. docs/simulate.md describes the keys. */
#pragma once

#include "common/camera/camera_path.h"
#include "tools/simulator/link.h"

#include <cJSON.h>

typedef enum {
    MEASURE_ESTIMATED_RMS, /* the client's own figure; it needs no mesh, so it is always taken */
    MEASURE_RMS,
    MEASURE_HAUSDORFF,
    MEASURE_PSNR, /* from here on: in decibels, of the current view */
    MEASURE_SALIENT_PSNR,
    MEASURE_COLOUR_PSNR,
    MEASURE_COUNT,
} measure;

/* As keys and as columns. */
extern const char *const MEASURE_NAMES[MEASURE_COUNT];

enum { MAX_QUALITIES = 8, MAX_PICTURES = 12 };

typedef struct {
    const char *name;
    char *file;
    char *original; /* NULL for a mesh, which is its own */
} model_entry;

typedef struct {
    const char *name;
    link_model down, up; /* they point to the members below */
    rate_trace down_rate, up_rate;
    ARRAY(outage) outages;
} link_entry;

typedef struct {
    const char *name;
    enum { CAMERA_FROM_PATH, CAMERA_FROM_VIEW, CAMERA_FROM_FILE } source;
    camera_path path;
    uint64_t seed;
    unsigned view;
    camera_track recorded;
} camera_entry;

typedef struct {
    cJSON *settings; /* the file with every default written out; it owns all the names */
    const char *title;
    ARRAY(model_entry) models;
    ARRAY(const char *) policies;
    ARRAY(link_entry) links;
    ARRAY(camera_entry) cameras;
    size_t baseline; /* the policy that the others are compared with */
    double seconds, interval;
    uint64_t seed;
    uint32_t width, height; /* 0 keeps each camera's own */
    bool measures[MEASURE_COUNT];
    double qualities[MAX_QUALITIES]; /* rising, in decibels */
    double pictures[MAX_PICTURES];   /* rising, in bytes */
    size_t quality_count, picture_count;
} experiment;

/* Checks every key, unit and file. Free the experiment either way. */
bool experiment_read(experiment *out, const char *path, failure *why);
void experiment_free(experiment *plan);

/* One of "links", as an object. `base` is the experiment file's path. */
bool link_entry_read(link_entry *out, cJSON *object, const char *base, failure *why);
void link_entry_free(link_entry *entry);

/* The key that a bare string in "links" stands for. */
const char *link_shorthand_key(const char *text);
