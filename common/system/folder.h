#pragma once

#include "common/base/failure.h"

/* Makes the folder and any missing parents. One that exists is fine. */
bool folder_create(const char *path, failure *why);
