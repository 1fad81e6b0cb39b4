/// <reference lib="dom" />
/// <reference lib="dom.iterable" />

// This runs in the browser. Its compiled text goes into the page, so it may use nothing outside itself.
/** The URL's fragment says what is shown, so a reload, Back and a pasted link all give the same view. */
export function filterView(): void {
  const ROWS_AT_ONCE = 50;
  const FACETS = ['project', 'folder', 'spawner', 'command', 'owner', 'file'];
  const element = <Type extends HTMLElement>(selector: string): Type => document.querySelector(selector) as Type;
  const body = element<HTMLTableSectionElement>('#entries tbody');
  if (!body) return;
  const [search, more] = [element<HTMLInputElement>('#filter'), element('#more')];
  const scroller = element('.scroll');
  const [figure, figureDetail] = [element('.figure b'), element('.figure small')];
  const wholeDetail = figureDetail.textContent ?? '';
  const headers = [...document.querySelectorAll<HTMLElement>('#entries th')];
  const rows = [...body.rows].map((row) => {
    const cells = [...row.cells].map((cell) => cell.dataset.sort ?? cell.textContent ?? '');
    return {
      row,
      cells,
      isFixable: row.querySelector('.copy') !== null,
      text: cells.join(' ').toLowerCase(),
      facets: JSON.parse(row.dataset.facets ?? '') as Record<string, string[]>,
    };
  });
  const rankings = [...document.querySelectorAll<HTMLElement>('.ranking')].map((ranking) => ({
    ranking,
    items: [...ranking.querySelectorAll<HTMLElement>('li[data-value]')],
  }));
  const { compare } = new Intl.Collator('en', { numeric: true });
  const orders = new Map([['', rows]]);
  let matching = rows;

  const state = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));
  const change = (name: string, value: string, how: 'pushState' | 'replaceState' = 'pushState'): void => {
    const next = state();
    rememberPlace();
    if (value) next.set(name, value);
    else next.delete(name);
    history[how](null, '', `#${next}`);
    render();
  };
  /** Back returns to the rows that were shown, and to the place among them. */
  const rememberPlace = (): void => history.replaceState({ rows: body.rows.length, top: scroller.scrollTop }, '');
  const counted = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;
  const filesOf = (some: typeof rows): string =>
    counted(new Set(some.map(({ facets }) => facets.file?.[0])).size, 'file');
  const showRows = (most: number): void => {
    body.replaceChildren(...matching.slice(0, most).map(({ row }) => Object.assign(row, { hidden: false })));
    more.hidden = matching.length <= most;
  };

  function sorted(sort: string): typeof rows {
    const column = headers.findIndex(({ dataset }) => dataset.column === sort.replace(/^-/, ''));
    const direction = sort.startsWith('-') ? -1 : 1;
    for (const header of headers) header.removeAttribute('aria-sort');
    headers[column]?.setAttribute('aria-sort', direction === 1 ? 'ascending' : 'descending');
    if (!orders.has(sort))
      orders.set(
        sort,
        [...rows].sort((a, b) => direction * compare(a.cells[column] ?? '', b.cells[column] ?? '')),
      );
    return orders.get(sort) ?? rows;
  }

  /** `among` are the rows that the other filters let through, so that every choice that is left stays in sight. */
  function rank({ ranking, items }: (typeof rankings)[number], among: typeof rows, chosen: string | null): void {
    const counts = new Map<string | undefined, number>();
    for (const { facets } of among)
      for (const value of facets[ranking.dataset.facet ?? ''] ?? []) counts.set(value, (counts.get(value) ?? 0) + 1);
    const countOf = (item: HTMLElement): number => counts.get(item.dataset.value) ?? 0;
    const left = items.filter((item) => countOf(item) > 0 || item.dataset.value === chosen);
    if (ranking.dataset.facet !== 'file') left.sort((a, b) => countOf(b) - countOf(a));
    const [top, rest] = ranking.querySelectorAll('ol');
    const shown = Number(ranking.dataset.shown);
    const fill = (list: Element | undefined, some: HTMLElement[]): void => {
      for (const item of some) {
        item.querySelector('.count')?.replaceChildren(String(countOf(item)));
        item
          .querySelector('rect')
          ?.setAttribute('width', `${(100 * countOf(item)) / (countOf(left[0] ?? item) || 1)}%`);
        item.querySelector('.pick')?.setAttribute('aria-pressed', String(item.dataset.value === chosen));
      }
      // Moving an element would take the focus from it.
      if (some.length !== list?.children.length || some.some((item, at) => list?.children[at] !== item))
        list?.replaceChildren(...some);
    };
    const details = ranking.querySelector('details') as HTMLDetailsElement;
    fill(top, left.slice(0, shown));
    fill(rest, details.open ? left.slice(shown) : []);
    details.hidden = left.length <= shown;
    details.querySelector('summary')?.replaceChildren(`${left.length - shown} more`);
  }

  function showTotals(isFiltered: boolean): void {
    document.body.classList.toggle('filtered', isFiltered);
    figure.replaceChildren(String(matching.length));
    figureDetail.replaceChildren(
      isFiltered ? `in ${filesOf(matching)}; ${rows.length} in the whole project` : wholeDetail,
    );
    const fixable = matching.filter(({ isFixable }) => isFixable);
    element('#fixable')?.replaceChildren(`can clear ${counted(fixable.length, 'raw spawn')} in ${filesOf(fixable)}`);
    for (const part of document.querySelectorAll<HTMLElement>('.of-rankings')) part.hidden = !part.querySelector('li');
    element('#no-match').hidden = matching.length > 0;
    element('#table').hidden = matching.length === 0;
  }

  function render(): void {
    const view = state();
    const filters = FACETS.flatMap((name) => (view.has(name) ? [[name, view.get(name) ?? ''] as const] : []));
    const words = (search.value = view.get('q') ?? '').toLowerCase().split(/\s+/);
    const found = sorted(view.get('sort') ?? '').filter(({ text }) => words.every((word) => text.includes(word)));
    const passing = (ignored?: string): typeof rows =>
      found.filter(({ facets }) => filters.every(([name, value]) => name === ignored || facets[name]?.includes(value)));
    matching = passing();
    for (const each of rankings)
      rank(each, passing(each.ranking.dataset.facet), view.get(each.ranking.dataset.facet ?? ''));
    const place = history.state as { rows: number; top: number } | null;
    showRows(Math.max(place?.rows ?? 0, ROWS_AT_ONCE));
    showTotals(filters.length > 0 || words.some(Boolean));
    scroller.scrollTop = place?.top ?? 0;
    element('#shown').replaceChildren(`${matching.length} of ${rows.length}`);
    element('#chips').replaceChildren(
      ...filters.map(([name, value]) => {
        const chip = Object.assign(document.createElement('button'), {
          textContent: `${name}: ${value} ✕`,
          title: 'Remove this filter',
        });
        chip.addEventListener('click', () => {
          change(name, '');
          (element('#chips button') ?? search).focus({ preventScroll: true });
        });
        return chip;
      }),
    );
  }

  for (const { ranking } of rankings) {
    ranking.querySelector('details')?.addEventListener('toggle', () => (rememberPlace(), render()));
    ranking.addEventListener('click', ({ target }) => {
      const { facet = '' } = ranking.dataset;
      const value = (target as Element).closest('.pick')?.closest('li')?.dataset.value;
      if (value === undefined) return;
      change(facet, state().get(facet) === value ? '' : value);
      if (facet === 'file' && state().has(facet)) scroller.scrollIntoView({ block: 'nearest' });
    });
  }
  for (const header of headers) {
    const { column = '' } = header.dataset;
    // People sort by callers to find the most.
    const [first, second] = column === 'callers' ? [`-${column}`, column] : [column, `-${column}`];
    header.addEventListener('click', () => change('sort', state().get('sort') === first ? second : first));
  }
  search.addEventListener('input', () => change('q', search.value, 'replaceState'));
  more.addEventListener('click', () => {
    const { length } = body.rows;
    showRows(length * 4);
    Object.assign(body.rows[length] ?? scroller, { tabIndex: -1 }).focus();
    rememberPlace();
  });
  // A row's link leaves the page.
  for (const event of ['click', 'scrollend']) scroller.addEventListener(event, rememberPlace);
  // The focus must stay clear of the bar, whose height depends on the chips in it.
  const tools = element('.tools');
  new ResizeObserver(() => (document.documentElement.style.scrollPaddingTop = `${tools.offsetHeight + 8}px`)).observe(
    tools,
  );
  for (const event of ['hashchange', 'popstate', 'pageshow']) addEventListener(event, render);
  render();
}
