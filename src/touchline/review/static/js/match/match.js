// What the parts of the match page share: the player, the filter, the selection and the playlist.

import { Group, Player } from "../../player/index.js";
import { footageUrl, get, query } from "../lib/api.js";
import { button, emptyState, fill, h, tool } from "../lib/dom.js";
import { relink } from "../shell.js";

const COLOURS = ["#7dd3fc", "#f9a8d4", "#bef264", "#fcd34d", "#a5b4fc", "#5eead4", "#fdba74"];
export const STATUSES = {
  kept: ["All but rejected", ({ status }) => status !== "rejected"],
  open: ["To review", ({ status }) => status === "proposed"],
  decided: ["Accepted and mine", ({ status }) => ["accepted", "added"].includes(status)],
  rejected: ["Rejected", ({ status }) => status === "rejected"],
};
const noFilter = () => ({ labels: new Set(), score: 0, status: "kept" });

/** Events: "events" when what is shown has changed, "selection", and "analysis". */
export class Match extends EventTarget {
  filter = noFilter();
  screen = h(".screen");
  #selected = null;
  #selecting = null;
  #playlist = null;
  #nowPlaying = h(".now-playing", { hidden: true });

  constructor(session, analysis, time) {
    super();
    Object.assign(this, { session, analysis, signal: session.signal });
    this.duration = session.project.duration;
    this.#openPlayer(Number(time ?? sessionStorage.getItem(session.key)) || 0);
    session.watch(() => this.#sift());
    session.addEventListener("analysed", () => this.#reloadAnalysis());
  }

  get data() {
    return this.session.data;
  }

  /** Call `listener` now, and on every such event. */
  on(type, listener) {
    this.addEventListener(type, listener);
    listener();
  }

  colour(label) {
    const own = this.data.categories.find((category) => category.label === label);
    const sum = [...label].reduce((total, letter) => total + letter.codePointAt(0), 0);
    return own?.colour ?? COLOURS[sum % COLOURS.length];
  }

  setFilter(changes = noFilter()) {
    Object.assign(this.filter, changes);
    this.#sift();
  }

  toggleLabel(label) {
    if (!this.filter.labels.delete(label)) this.filter.labels.add(label);
    this.#sift();
  }

  get exportFilter() {
    const { labels, score } = this.filter;
    return labels.size || score ? { labels: [...labels], min_score: score } : null;
  }

  get selected() {
    return this.data.events.find(({ id }) => id === this.#selected) ?? null;
  }

  select(id) {
    this.#selected = id;
    this.dispatchEvent(new Event("selection"));
  }

  /** Select what an edit makes. Keys that are pressed before it is saved are meant for it. */
  selectMade(edit) {
    this.#selecting = edit.then((made) => this.select(made?.id ?? null));
    return edit;
  }

  /** Run `action(selected event or null, the time on screen now)`, once the selection is known. */
  async withSelection(action) {
    const { time } = this.player;
    await this.#selecting;
    action(this.selected, time);
  }

  /** Select an event and go to its start. */
  visit(event) {
    this.stopPlaylist();
    this.select(event.id);
    this.player.seek(event.start);
  }

  /** The event that is shown after (1) or before (-1) the selected one, or else the playhead. */
  neighbour(direction) {
    const index = this.shown.findIndex(({ id }) => id === this.#selected);
    if (index >= 0) return this.shown[index + direction];
    const now = this.selected?.time ?? this.player.time;
    const beyond = ({ time }) => (time - now) * direction > 0;
    return direction > 0 ? this.shown.find(beyond) : this.shown.findLast(beyond);
  }

  editEvent(method, event, body, resource = "events") {
    return this.session.edit(method, resource + query({ id: event.id }), body);
  }

  /** Play `clips` one after another. Those that are events are selected in turn. */
  play(clips, index = 0) {
    const clip = clips[index];
    if (!clip) return this.stopPlaylist();
    this.#playlist = { clips, index };
    if (clip.id) this.select(clip.id);
    this.player.playClip({ start: clip.start, end: Math.max(clip.end, clip.start + 1) });
    const skip = (step) => () => this.play(clips, index + step);
    fill(
      this.#nowPlaying,
      `Clip ${index + 1} of ${clips.length}`,
      tool("left", "Previous clip", skip(-1), { disabled: index === 0 }),
      tool("right", "Next clip", skip(1), { disabled: index === clips.length - 1 }),
      tool("close", "Stop playing clips", () => this.stopPlaylist()),
    ).hidden = false;
  }

  /** Go on to the next clip, or else to `event`. */
  moveOn(event) {
    if (this.#playlist) this.play(this.#playlist.clips, this.#playlist.index + 1);
    else if (event) this.visit(event);
  }

  stopPlaylist() {
    this.#playlist = null;
    this.#nowPlaying.hidden = true;
    if (this.player.clip) this.player.clip = null;
  }

  async #reloadAnalysis() {
    this.analysis = await get(this.session.path("analysis"));
    await this.session.refresh();
    this.dispatchEvent(new Event("analysis"));
  }

  #openPlayer(time) {
    const { footage } = this.session.project;
    if (footage) {
      this.player = new Player(this.screen, footageUrl(footage), { time });
    } else {
      this.player = new Group([], { time }); // a clock, so that the events can still be worked on
      const find = button("Find the video…", () => relink(this.session), { kind: "primary" });
      const about = "It was moved, renamed or changed, or its disk is not plugged in.";
      fill(this.screen, emptyState("link", "The video is missing", about, find));
    }
    this.screen.append(this.#nowPlaying);
    this.player.addEventListener("ended", () => this.moveOn());
    this.player.addEventListener("state", () => this.player.clip || this.stopPlaylist());
    const remember = () => sessionStorage.setItem(this.session.key, this.player.time);
    addEventListener("pagehide", remember, { signal: this.signal });
    this.signal.addEventListener("abort", () => {
      remember();
      this.player.destroy();
    });
  }

  #sift() {
    const { labels, score, status } = this.filter;
    const sure = (event) => event.score === null || event.score >= score;
    this.candidates = this.data.events.filter(STATUSES[status][1]).filter(sure);
    this.shown = this.candidates.filter(({ label }) => !labels.size || labels.has(label));
    const byLabel = Map.groupBy(this.candidates, ({ label }) => label);
    const own = this.data.categories.map(({ label }) => label).filter((one) => byLabel.has(one));
    const ordered = new Set([...own, ...[...byLabel.keys(), ...labels].sort()]);
    this.byLabel = new Map([...ordered].map((label) => [label, byLabel.get(label) ?? []]));
    this.dispatchEvent(new Event("events"));
  }
}
