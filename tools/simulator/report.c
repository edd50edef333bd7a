#include "tools/simulator/report.h"

#include "common/system/file.h"
#include "common/system/folder.h"
#include "common/system/memory.h"
#include "common/text/markup.h"
#include "tools/simulator/figures.h"

#include <limits.h>

static const char HEAD[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    "body{font:16px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:72rem;margin:2rem auto;padding:0 "
    "1rem}\n"
    "h1,h2{line-height:1.2;overflow-wrap:anywhere}h2{margin-top:3rem;padding-top:1rem;border-top:1px solid #ccc}\n"
    "a{color:#0072B2}small,.note{color:#666}.wide,pre{overflow-x:auto;margin:1.5rem 0}pre{tab-size:2}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}th{font-weight:600}\n"
    ".figures td,.figures th{padding:.3rem .8rem;text-align:right;border-bottom:1px solid #e4e4e4}\n"
    ".figures td{white-space:nowrap}.figures thead th{vertical-align:bottom;border-color:#777}\n"
    ".figures th:first-child{text-align:left;padding-left:0}\n"
    ".strip td{text-align:center;color:#666;font-size:.9rem;padding:.2rem}\n"
    ".strip img{display:block;width:100%;min-width:7rem}\n"
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(28rem,100%),1fr));gap:1rem}\n"
    "figure{margin:0}svg{display:block;width:100%}dt{font-weight:600}dd{margin:0 0 .6rem}\n"
    "</style>\n";

static const char GLOSSARY[] =
    "<h2>How to read this</h2>\n<dl>\n"
    "<dt>PSNR<dd>Compares the shading and outline of the client's mesh with the original's, from the current camera. "
    "25 dB is a recognisable shape, 30 dB is good, and 35 dB is hard to tell from the original.\n"
    "<dt>Time and bytes<dd>Both count from the moment that the connection opens, and include the handshake. "
    "A dash means that the run did not get there.\n"
    "<dt>Recovery<dd>The mean time from the end of a turn until the new view has the given quality. "
    "A turn without recovery counts until the next one starts.\n"
    "<dt>BD-rate<dd>Bj&oslash;ntegaard's rate difference: the mean change in bytes at equal quality, against the "
    "baseline policy. Less is better, and &minus;50% is half the bytes.\n"
    "</dl>\n";

static void write_element(FILE *html, const char *tag, const char *text) {
    fprintf(html, "<%s>", tag);
    markup_write_text(html, text);
    fprintf(html, "</%s>\n", tag);
}

static void write_scene_name(FILE *html, const run *first) {
    markup_write_text(html, first->model);
    fputs(" &middot; link ", html);
    markup_write_text(html, first->link);
    fputs(" &middot; camera ", html);
    markup_write_text(html, first->camera);
}

static void write_count(FILE *html, size_t count, const char *one, const char *many, const char *after) {
    fprintf(html, "%zu %s%s", count, count == 1 ? one : many, after);
}

static void write_introduction(FILE *html, const study *results) {
    const experiment *plan = results->plan;
    fputs(HEAD, html);
    write_element(html, "title", plan->title);
    write_element(html, "h1", plan->title);
    fputs("<p>", html);
    write_count(html, plan->models.count, "model", "models", ", ");
    write_count(html, plan->links.count, "link", "links", ", ");
    write_count(html, plan->cameras.count, "camera", "cameras", " and ");
    write_count(html, plan->policies.count, "policy", "policies", ", ");
    fprintf(html, "simulated for %g s each by salmesh " SALMESH_VERSION " with seed %llu.</p>\n", plan->seconds,
            (unsigned long long)plan->seed);
    if (results->scene_count == 1) return;
    fputs("<ol>\n", html);
    for (size_t scene = 0; scene < results->scene_count; scene++) {
        fprintf(html, "<li><a href=#scene%zu>", scene + 1);
        write_scene_name(html, study_scene(results, scene));
        fputs("</a>\n", html);
    }
    fputs("</ol>\n", html);
}

static void write_link(FILE *html, const link_model *path) {
    const rate_trace *trace = path->rate;
    fputs("<p class=note>", html);
    if (trace->steps.count == 1)
        fprintf(html, "%g kbit/s", trace->steps.items[0].rate / 125);
    else
        fputs("A recorded rate", html);
    fprintf(html, ", round trip %g ms", 1000 * path->round_trip);
    if (path->jitter) fprintf(html, ", jitter %g ms", 1000 * path->jitter);
    if (path->loss) fprintf(html, ", %g%% loss", 100 * path->loss);
    if (path->outage_count) fputs(", ", html), write_count(html, path->outage_count, "outage", "outages", "");
    fputs(".</p>\n", html);
}

static void write_cell(FILE *html, double value, int decimals, const char *unit) {
    if (isnan(value))
        fputs("<td>&ndash;", html);
    else
        fprintf(html, "<td>%.*f%s", decimals, value, unit);
}

static void write_milestone(FILE *html, double seconds, double bytes) {
    write_cell(html, seconds, 2, " s");
    if (!isnan(seconds)) fprintf(html, "<br><small>%.*f kB</small>", bytes < 1e4 ? 2 : 1, bytes / 1000);
}

/* Which columns say something about a scene. */
typedef struct {
    size_t milestones, recoveries; /* how many of the experiment's qualities get one */
    bool mean_psnr;
    measure rate_measure;
} columns;

static columns choose_columns(const experiment *plan, const run *first) {
    bool has_psnr = run_has_measure(first, MEASURE_PSNR), moves = run_view_moves(first);
    columns shown = {.mean_psnr = has_psnr};
    shown.recoveries = has_psnr && first->turns ? plan->quality_count : 0;
    shown.milestones = has_psnr && !shown.recoveries ? plan->quality_count : 0;
    shown.rate_measure = plan->measures[MEASURE_RMS] ? MEASURE_RMS : MEASURE_ESTIMATED_RMS;
    if (has_psnr && !moves) shown.rate_measure = MEASURE_PSNR;
    return shown;
}

static void write_headings(FILE *html, const experiment *plan, columns shown) {
    fputs("<thead><tr><th>Policy<th>First picture", html);
    for (size_t i = 0; i < shown.milestones; i++) fprintf(html, "<th>%g dB", plan->qualities[i]);
    for (size_t i = 0; i < shown.recoveries; i++) fprintf(html, "<th>Recovery<br>to %g dB", plan->qualities[i]);
    fputs(shown.mean_psnr ? "<th>Complete<th>Mean PSNR" : "<th>Complete", html);
    fprintf(html, "<th>BD-rate<br><small>by %s</small><tbody>\n", MEASURE_NAMES[shown.rate_measure]);
}

static void write_row(FILE *html, const run *r, columns shown, bool is_baseline) {
    sample first = r->samples.count ? r->samples.items[0] : (sample){.seconds = NAN};
    fputs("<tr>", html);
    write_element(html, "th", r->policy);
    write_milestone(html, first.seconds, first.bytes);
    for (size_t i = 0; i < shown.milestones; i++) write_milestone(html, r->qualities[i].seconds, r->qualities[i].bytes);
    for (size_t i = 0; i < shown.recoveries; i++) {
        write_cell(html, r->qualities[i].recovery_seconds, 2, " s");
        fprintf(html, "<br><small>%zu of %zu turns</small>", r->qualities[i].recoveries, r->turns);
    }
    write_milestone(html, r->complete_seconds, r->bytes);
    if (shown.mean_psnr) write_cell(html, r->mean_psnr, 1, " dB");
    if (is_baseline)
        fputs("<td>baseline", html);
    else
        write_cell(html, r->bd_rates[shown.rate_measure], 1, "%");
}

static bool write_scene(const page *out, failure *why) {
    const experiment *plan = out->results->plan;
    const run *runs = study_scene(out->results, out->scene);
    columns shown = choose_columns(plan, runs);
    fprintf(out->html, "<h2 id=scene%zu>%zu. ", out->scene + 1, out->scene + 1);
    write_scene_name(out->html, runs);
    fputs("</h2>\n", out->html);
    write_link(out->html, &plan->links.items[out->scene / plan->cameras.count % plan->links.count].down);
    fputs("<div class=wide><table class=figures>", out->html);
    write_headings(out->html, plan, shown);
    for (size_t p = 0; p < plan->policies.count; p++) write_row(out->html, &runs[p], shown, p == plan->baseline);
    fputs("</table></div>\n", out->html);
    return figures_write_pictures(out, why) && figures_write_plots(out, why);
}

static void write_settings(FILE *html, const experiment *plan) {
    char *json = cJSON_Print(plan->settings);
    must_fit(json);
    fputs("<details><summary>All settings</summary>", html);
    write_element(html, "pre", json);
    fputs("</details>\n", html);
    free(json);
}

bool report_write(const study *results, const char *folder, failure *why) {
    char path[PATH_MAX], figures[PATH_MAX];
    snprintf(path, sizeof path, "%s/" REPORT_FILE, folder);
    snprintf(figures, sizeof figures, "%s/figures", folder);
    output_file file;
    if (!folder_create(figures, why) || !output_open(&file, path, why)) return false;
    write_introduction(file.stream, results);
    for (size_t scene = 0; scene < results->scene_count; scene++) {
        if (write_scene(&(page){file.stream, figures, results, scene}, why)) continue;
        output_discard(&file);
        return false;
    }
    fputs(GLOSSARY, file.stream);
    write_settings(file.stream, results->plan);
    return output_commit(&file, why);
}
