/* bench_simulator SALMESH MODEL.smsh ORIGINAL: the simulator's times to each quality, beside those of a real
 * `salmesh fetch` over TCP through a rate-limiting relay. */
#include "common/system/file.h"
#include "common/system/memory.h"
#include "common/text/table.h"
#include "tests/support/command_line.h"
#include "tests/support/relay.h"
#include "tests/support/scratch.h"
#include "tests/support/server_process.h"
#include "tools/simulator/study.h"

#include <string.h>

static const char EXPERIMENT[] = "{\"models\":[{\"name\":\"m\",\"file\":\"%s\",\"original\":\"%s\"}],\"policies\":["
                                 "\"saliency\"],\"measures\":[\"psnr\"],\"pictures\":[],"
                                 "\"qualities\":[25,28,30,32],\"seconds\":3,\"links\":[{\"rate\":\"32kbit\",\"rtt\":"
                                 "\"100ms\"},{\"rate\":\"16kbit\",\"rtt\":\"40ms\"},"
                                 "{\"rate\":\"64kbit\",\"rtt\":\"600ms\",\"packet\":1448}]}";

static failure why;

static void require(bool ok) {
    if (ok) return;
    fprintf(stderr, "bench_simulator: %s\n", why.message);
    exit(EXIT_FAILURE);
}

static size_t column_named(const table *rows, const char *name) {
    size_t i = 0;
    while (i < rows->cells.count && strcmp(rows->cells.items[i], name)) i++;
    require(i < rows->cells.count || FAIL(&why, "the log has no column %s", name));
    return i;
}

static sample_array read_log(const char *path) {
    byte_buffer text = {0};
    table rows;
    require(file_read(path, &text, &why) && table_open(&rows, (char *)text.items, text.count, &why) &&
            table_next_row(&rows));
    size_t seconds = column_named(&rows, "seconds"), psnr = column_named(&rows, "psnr");
    sample_array samples = {0};
    while (table_next_row(&rows)) {
        if (rows.cells.count <= psnr) continue;
        sample row = {.seconds = strtod(rows.cells.items[seconds], NULL)};
        row.values[MEASURE_PSNR] = strtod(rows.cells.items[psnr], NULL);
        must_fit(ARRAY_PUSH(&samples, row));
    }
    table_close(&rows);
    free(text.items);
    return samples;
}

static const char *write_camera(const char *packed) {
    model *m = model_load(packed, &why);
    require(m);
    camera_track track = camera_path_track(PATH_FIXED, model_summarise(m)->low, model_summarise(m)->high, 0, 0);
    output_file file;
    require(output_open(&file, scratch_path("camera.jsonl"), &why));
    camera_write_line(file.stream, track.items);
    require(output_commit(&file, &why));
    free(track.items);
    model_free(m);
    return scratch_path("camera.jsonl");
}

static sample_array fetch_through_relay(const char *program, const model_entry *entry, unsigned port,
                                        const link_model *path) {
    relay *slow =
        relay_start(port, (relay_settings){path->rate->steps.items[0].rate, path->round_trip, (size_t)path->packet, 0});
    const char *name = basename(entry->file), *log = scratch_path("log.csv");
    char address[400];
    snprintf(address, sizeof address, "127.0.0.1:%u/%.*s", relay_port(slow),
             (int)(strlen(name) - strlen(MODEL_EXTENSION)), name);
    outcome result =
        run_program((const char *[]){program, "fetch", address, "--camera", write_camera(entry->file), "--seconds", "3",
                                     "--reference", entry->original, "--log", log, NULL});
    require(!result.status || FAIL(&why, "%s", result.errors));
    relay_stop(slow);
    return read_log(log);
}

/* A quality arrives with a packet, so the real time is that of the first row that has it. */
static double first_time_with(const sample_array *log, double quality) {
    for (size_t i = 0; i < log->count; i++)
        if (log->items[i].values[MEASURE_PSNR] >= quality) return log->items[i].seconds;
    return NAN;
}

int main(int argc, char **argv) {
    char *packed = argc == 4 ? realpath(argv[2], NULL) : NULL, *original = argc == 4 ? realpath(argv[3], NULL) : NULL;
    require((packed && original) || FAIL(&why, "expected SALMESH MODEL.smsh ORIGINAL"));
    experiment plan;
    server_process server;
    study simulated;
    require(server_start(&server, argv[1], NULL, (const char *[]){packed, NULL}) ||
            FAIL(&why, "the server did not start"));
    require(experiment_read(&plan, scratch_text("links.json", EXPERIMENT, packed, original), &why) &&
            study_run(&simulated, &plan, NULL, &why));
    /* The first fetch would include the time that the server takes to open the model. */
    free(fetch_through_relay(argv[1], plan.models.items, server.port, &plan.links.items[1].down).items);

    puts("link    rtt ms  quality  simulated s  real s  difference");
    for (size_t i = 0; i < plan.links.count; i++) {
        const link_entry *link = &plan.links.items[i];
        sample_array log = fetch_through_relay(argv[1], plan.models.items, server.port, &link->down);
        for (size_t q = 0; q < plan.quality_count; q++) {
            double ours = simulated.runs[i].qualities[q].seconds, real = first_time_with(&log, plan.qualities[q]);
            printf("%-7s %6.0f %5.0f dB %12.3f %7.3f %+10.1f%%\n", link->name, 1000 * link->down.round_trip,
                   plan.qualities[q], ours, real, 100 * (ours / real - 1));
        }
        free(log.items);
    }
    study_free(&simulated);
    experiment_free(&plan);
    free(packed);
    free(original);
    return server_process_stop(&server);
}
