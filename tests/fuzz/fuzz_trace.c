/* Link traces and camera lines, as users' files give them. */
#include "common/camera/camera_file.h"
#include "common/system/memory.h"
#include "tools/simulator/trace.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    failure why;
    camera_track track = {0};
    camera_track_add_line(&track, (const char *)bytes, size, &why);
    free(track.items);

    rate_trace trace = {0};
    char *text = memcpy(allocate(size + 1, 1), bytes, size);
    if (trace_parse(&trace, text, size, &why) && !(trace_time_to_carry(&trace, 1000) >= 0)) abort();
    free(trace.steps.items);
    free(text);
    return 0;
}
