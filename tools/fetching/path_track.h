/* The simulator's camera paths, round a model on a server. */
#pragma once

#include "common/camera/camera_path.h"
#include "tools/fetching/fetch_job.h"

/* Fills the job's cameras. The model's box comes from the catalogue, over a connection of its own. */
bool fetch_job_follow_path(fetch_job *job, camera_path path, uint64_t seed, failure *why);
