// The table of one run's reducers, and the charts of the one that is chosen.

class Reducers {
  constructor(at) {
    this.run = data.runs[at];
    this.original = originalOf(at);
    this.chosen = this.run.reducers[0];
    this.shown = 8;
    this.filter = "";
  }

  draw() {
    byId("reducers").hidden = !this.chosen;
    if (!this.chosen) return;
    const number = (words, extra = "") => html("th", { class: `number ${extra}` }, words);
    const matching = this.run.reducers.filter((one) => `${one.task}\n${one.name}`.toLowerCase().includes(this.filter));
    const listed = matching.length ? matching : this.run.reducers;
    const more = listed.length - this.shown;
    if (!listed.includes(this.chosen)) this.chosen = listed[0];
    const isPlain = this.run.reducers.every((one) => one.outcome === "not split");
    this.isMeasured = this.run.reducers.some((one) => one.cpu_s !== null || one.peak_memory_bytes !== null);
    const table = html("table", { class: isPlain ? "unsplit" : "" },
      html("thead", {}, html("tr", {},
        html("th", {}, "Reducer"), html("th", { class: "split" }, "Early run"), number("Producers", "wide"),
        number("Waits", "split wide"), number("Blocked", "split wide"), number("Done early", "split"),
        this.isMeasured && number("CPU time", "wide"), this.isMeasured && number("Peak memory", "wide"),
        this.original && number("Original tail", "wide"), number("Tail"))),
      html("tbody", {}, ...listed.slice(0, this.shown).map((reducer) => this.row(reducer))));
    const showMore = () => { this.shown += 100; this.draw(); };
    byId("reducer-table").replaceChildren(table);
    if (more > 0) {
      byId("reducer-table").append(html("button", { class: "more", onclick: showMore },
        more > 100 ? `Show 100 of ${count(more)} more` : `Show ${more} more`));
    }
    this.drawCharts();
  }

  row(reducer) {
    const early = spansOf(this.run)[reducer.early_span];
    const cell = (words, extra = "") => html("td", { class: `number ${extra}` }, words);
    const time = (seconds) => (seconds === null ? "–" : duration(seconds));
    const choose = () => {
      this.chosen = reducer;
      for (const other of row.parentNode.children) other.classList.toggle("chosen", other === row);
      this.drawCharts();
      byId("reducer").scrollIntoView({ block: "nearest" });
    };
    const row = html("tr", { class: reducer === this.chosen ? "chosen" : "" },
      html("td", {}, html("button", { class: "link", onclick: choose }, html("bdi", {}, reducer.task)),
        !reducer.task.startsWith(short(reducer.name)) && html("bdi", { class: "count type" }, short(reducer.name))),
      html("td", { class: "split" }, reducer.outcome + (reducer.reason && `: ${reducer.reason}`)),
      cell(count(reducer.ready_s.length), "wide"),
      cell(early ? count(early.blocked.length) : "–", "split wide"),
      cell(early ? duration(blockedTime(early)) : "–", "split wide"),
      cell(reducer.early_share === null ? "–" : `${Math.round(reducer.early_share * 100)}%`, "split"),
      this.isMeasured && cell(time(reducer.cpu_s), "wide"),
      this.isMeasured && cell(reducer.peak_memory_bytes === null ? "–" : `${count(Math.round(reducer.peak_memory_bytes / 2 ** 20))} MiB`, "wide"),
      this.original && cell(time(reducer.original_tail_s), "wide"),
      cell(time(reducer.tail_s)));
    return row;
  }

  drawCharts() {
    const reducer = this.chosen;
    if (!reducer) return;
    const profile = data.profiles.find((one) => one.name === reducer.name);
    const figure = (name, place, caption) =>
      html("figure", {}, html("h3", {}, html("bdi", {}, name), place), html("figcaption", {}, caption));
    const inRun = figure(reducer.task, ` in ${this.run.label}`, this.story(reducer));
    const inProfile = profile && figure(profile.name, " when profiled alone", `${profile.verdict}.`);
    byId("reducer").replaceChildren(...[inRun, inProfile].filter(Boolean));
    inRun.append(...runChart(this.run, reducer, inRun.clientWidth));
    if (profile?.reads.length) inProfile.append(...profileChart(profile, inProfile.clientWidth));
  }

  story({ outcome, reason, early_share: share, tail_s: tail }) {
    const ending = tail === null ? "" : ` Its tail was ${duration(tail)}.`;
    if (outcome === "not split") return `It was not split, so it began only when every producer had ended.${ending}`;
    if (outcome === "not adopted") return `Its early run was not adopted: ${reason}.${ending}`;
    if (outcome === "not recorded") return `The run's record does not say whether its early run was adopted.${ending}`;
    if (share === null) return "Its early run was adopted.";
    return `Its early run was adopted, and did ${Math.round(share * 100)}% of the work before its last producer ended.${ending}`;
  }
}
