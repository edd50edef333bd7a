#include "tools/simulator/figures.h"

#include "common/io/write.h"
#include "common/system/file.h"
#include "common/system/memory.h"
#include "common/text/markup.h"
#include "common/text/plot.h"

#include <limits.h>

/* In the order of the report. */
static const struct {
    measure kind;
    const char *title, *unit;
} PLOTTED[] = {
    {MEASURE_PSNR, "PSNR of the current view", "dB"},
    {MEASURE_SALIENT_PSNR, "PSNR weighted by saliency", "dB"},
    {MEASURE_COLOUR_PSNR, "Colour PSNR", "dB"},
    {MEASURE_RMS, "RMS distance of the whole surface", "1e-4 of the diagonal"},
    {MEASURE_HAUSDORFF, "Hausdorff distance", "1e-4 of the diagonal"},
    {MEASURE_ESTIMATED_RMS, "The client's estimate of the RMS distance", "1e-4 of the diagonal"},
};

static bool write_plot(const page *out, size_t which, bool over_bytes, failure *why) {
    size_t policies = out->results->plan->policies.count;
    const run *runs = study_scene(out->results, out->scene);
    measure kind = PLOTTED[which].kind;
    plot_series *series = allocate(policies, sizeof *series);
    for (size_t p = 0; p < policies; p++) {
        const sample_array *samples = &runs[p].samples;
        plot_point *points = allocate(samples->count, sizeof *points);
        for (size_t i = 0; i < samples->count; i++) {
            const sample *s = &samples->items[i];
            points[i] = (plot_point){over_bytes ? s->bytes : s->seconds, s->values[kind]};
        }
        series[p] = (plot_series){runs[p].policy, points, samples->count, false};
    }
    plot figure = {PLOTTED[which].title,
                   over_bytes ? "bytes received" : "seconds",
                   PLOTTED[which].unit,
                   .log_x = over_bytes,
                   .log_y = kind < MEASURE_PSNR,
                   series,
                   policies};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%zu-%s-over-%s.svg", out->folder, out->scene + 1, MEASURE_NAMES[kind],
             over_bytes ? "bytes" : "time");
    byte_buffer svg = {0};
    bool ok = plot_svg(&figure, &svg, why) && file_write(path, svg.items, svg.count, why);
    if (ok) fprintf(out->html, "<figure>%.*s</figure>\n", (int)svg.count, (char *)svg.items);
    free(svg.items);
    for (size_t p = 0; p < policies; p++) free((void *)series[p].points);
    free(series);
    return ok;
}

bool figures_write_plots(const page *out, failure *why) {
    const run *first = study_scene(out->results, out->scene);
    bool ok = true, any_distance = run_has_measure(first, MEASURE_RMS);
    fputs("<div class=plots>\n", out->html);
    for (size_t i = 0; ok && i < COUNT_OF(PLOTTED); i++) {
        measure kind = PLOTTED[i].kind;
        if (!run_has_measure(first, kind) || (kind == MEASURE_ESTIMATED_RMS && any_distance)) continue;
        /* Under a moving camera, each number of bytes would show another view. */
        if (kind < MEASURE_PSNR || !run_view_moves(first)) ok = write_plot(out, i, true, why);
        ok = ok && write_plot(out, i, false, why);
    }
    fputs("</div>\n", out->html);
    return ok;
}

static void write_base64(FILE *out, const byte_buffer *in) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < in->count; i += 3) {
        uint32_t bits = 0;
        for (size_t k = i; k < i + 3; k++) bits = bits << 8 | (k < in->count ? in->items[k] : 0);
        for (size_t k = 0; k < 4; k++) fputc(i + k <= in->count ? digits[bits >> (18 - 6 * k) & 63] : '=', out);
    }
}

static bool write_picture(const page *out, const image *picture, const char *name, failure *why) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%zu-%s.png", out->folder, out->scene + 1, name);
    byte_buffer png = {0};
    bool ok = image_write_png(path, picture, why) && file_read(path, &png, why);
    fputs("<img alt=\"", out->html);
    markup_write_text(out->html, name);
    fputs("\" src=\"data:image/png;base64,", out->html);
    write_base64(out->html, &png);
    fputs("\">", out->html);
    free(png.items);
    return ok;
}

static bool write_picture_row(const page *out, const run *r, failure *why) {
    const experiment *plan = out->results->plan;
    fputs("<tr><th>", out->html);
    markup_write_text(out->html, r->policy);
    for (size_t i = 0; i < plan->picture_count; i++) {
        char name[NAME_MAX];
        snprintf(name, sizeof name, "%s-at-%.0f-bytes", r->policy, plan->pictures[i]);
        fputs("<td>", out->html);
        if (!r->pictures[i].pixels) {
            fputs("no picture", out->html);
            continue;
        }
        if (!write_picture(out, &r->pictures[i], name, why)) return false;
        fprintf(out->html, "%.1f dB", r->picture_psnr[i]);
    }
    return true;
}

bool figures_write_pictures(const page *out, failure *why) {
    const experiment *plan = out->results->plan;
    const run *runs = study_scene(out->results, out->scene);
    const image *original = &runs[plan->baseline].original_picture;
    if (!original->pixels) return true;
    fputs("<div class=wide><table class=strip><tr><th>", out->html);
    for (size_t i = 0; i < plan->picture_count; i++) fprintf(out->html, "<th>%g kB", plan->pictures[i] / 1000);
    fputs("<th>original\n", out->html);
    for (size_t p = 0; p < plan->policies.count; p++) {
        if (!write_picture_row(out, &runs[p], why)) return false;
        if (p) continue;
        fprintf(out->html, "<td rowspan=%zu>", plan->policies.count);
        if (!write_picture(out, original, "original", why)) return false;
    }
    fputs("</table></div>\n", out->html);
    return true;
}
