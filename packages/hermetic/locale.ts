// A process takes its default locale when it starts, too early for a setup file. So the functions that use it are given one.

/** What Node makes of a box's LANG. */
const BOX_LOCALE = 'en-US';

const FORMATS = [
  'Collator',
  'DateTimeFormat',
  'DisplayNames',
  'DurationFormat',
  'ListFormat',
  'NumberFormat',
  'PluralRules',
  'RelativeTimeFormat',
  'Segmenter',
];

/** Call this in a box. A locale that the project started the process with stays. */
export function pinLocale(): void {
  const { locale } = new Intl.NumberFormat().resolvedOptions();
  const { LC_ALL, LC_MESSAGES, LANG } = process.env;
  if (locale === BOX_LOCALE || (LC_ALL ?? LC_MESSAGES ?? LANG)?.replace('_', '-').startsWith(locale)) return;
  for (const name of FORMATS) giveLocale(Intl, name);
  for (const { prototype } of [Number, BigInt, Date]) giveLocale(prototype, 'toLocaleString');
  for (const name of ['toLocaleDateString', 'toLocaleTimeString']) giveLocale(Date.prototype, name);
  for (const name of ['toLocaleLowerCase', 'toLocaleUpperCase']) giveLocale(String.prototype, name);
  giveLocale(String.prototype, 'localeCompare', 1);
}

/** Adds it to the locales that a call asks for, as the last resort. `position` is that of the argument which names them. */
function giveLocale(owner: object, name: string, position = 0): void {
  const original = Reflect.get(owner, name) as (() => unknown) | undefined;
  if (!original) return;
  const completed = (args: unknown[]): unknown[] =>
    Object.assign([...args], { [position]: [...Intl.getCanonicalLocales(args[position] as string), BOX_LOCALE] });
  const handler: ProxyHandler<() => unknown> = {
    apply: (target, self, args) => Reflect.apply(target, self, completed(args)),
    construct: (target, args, subclass) => Reflect.construct(target, completed(args), subclass) as object,
  };
  Reflect.set(owner, name, new Proxy(original, handler));
}
