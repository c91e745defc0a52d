// Names, times and the server's messages, as people read them.

const longestLabel = 60;
const unseen = /[\p{Cc}\p{Bidi_Control}]/gu;
const quotedOrSetting = /"(?:[^"\\]|\\.)*"|`([a-z][a-z_]*(?:=[a-z]+)?)`/g;
const relative = new Intl.RelativeTimeFormat("en");
const clock = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const size = (unit) => new Intl.NumberFormat("en", { style: "unit", unit, maximumSignificantDigits: 3 });

/** Makes a sentence of one of the server's messages, which puts the names of settings in backquotes. */
export function sentence(message) {
  const text = message.replace(quotedOrSetting, (found, setting) =>
    setting ? `“${setting.replaceAll("_", " ")}”` : found,
  );
  const beginsWithFile = /^\S+\.\w+[:, ]/.test(text);
  return `${beginsWithFile ? text : capitalised(text)}${/[.?]$/.test(text) ? "" : "."}`;
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Returns a Map from each name to a short label. Long ones lose their middle, but not what tells them apart. */
export function labelsOf(names) {
  const long = [...new Set(names)].filter((name) => name.length > longestLabel).sort();
  const labels = new Map(names.map((name) => [name, name]));
  long.forEach((name, i) => {
    const alike = [long[i - 1], long[i + 1]].filter((other) => other?.slice(-15) === name.slice(-15));
    const differs = Math.max(0, ...alike.map((other) => sharedLength(name, other)));
    const middle = differs < 40 ? name.slice(20, 40) : `…${name.slice(differs - 8, differs + 10)}`;
    labels.set(name, `${name.slice(0, 20)}${middle}…${name.slice(-15)}`);
  });
  return new Map([...labels].map(([name, label]) => [name, label.toWellFormed().replace(unseen, "\ufffd")]));
}

export function shortened(text) {
  return labelsOf([text]).get(text);
}

function sharedLength(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Says how long ago a time was, such as "3 hours ago". */
export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  const [unit, length] =
    [
      ["day", 86400],
      ["hour", 3600],
      ["minute", 60],
    ].find(([, length]) => seconds >= length) ?? [];
  return unit ? relative.format(-Math.floor(seconds / length), unit) : "just now";
}

export function dated(time) {
  return clock.format(new Date(time));
}

export function fileSize(bytes) {
  return bytes < 1e6 ? size("kilobyte").format(bytes / 1e3) : size("megabyte").format(bytes / 1e6);
}

/** Returns a file's name without its endings. */
export function stemOf(file) {
  return file.name.replace(/(?<=.)(\.\w{1,7})?(\.(gz|zst|bz2|xz|zip))?$/i, "");
}
