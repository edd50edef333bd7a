/* A temporary folder for this process, made on first use and removed at exit. */
#pragma once

/* The path of `name` in it, which lasts until exit. */
const char *scratch_path(const char *name);

/* Makes a folder in it, and gives its path. */
const char *scratch_folder(const char *name);
