// The selected photos: some by id, or all that match the filter but for some.
const listeners = [];

export const selection = {
  all: false,
  /** Id to {day, spot}: the selected photos or, with `all`, those left out. */
  photos: new Map(),

  has(id) {
    return this.all !== this.photos.has(id);
  },

  count(total) {
    return this.all ? total - this.photos.size : this.photos.size;
  },

  set(photos, selected) {
    for (const { id, ...where } of photos) {
      if (selected === this.all) this.photos.delete(id);
      else this.photos.set(id, where);
    }
    this.changed();
  },

  reset(all = false) {
    Object.assign(this, { all, photos: new Map() });
    this.changed();
  },

  /** What names these photos to the server. */
  fields() {
    const ids = [...this.photos.keys()].join(",");
    return this.all ? { scope: "matching", left_out: ids } : { scope: "ids", ids };
  },

  /** The photo under the pointer or the keyboard's cursor. */
  pointed: null,

  point(photo) {
    this.pointed = photo;
    this.changed("pointed");
  },

  onChange(listener) {
    listeners.push(listener);
  },

  changed(what = "photos") {
    for (const listener of listeners) listener(what);
  },
};
