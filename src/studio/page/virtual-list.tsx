import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { ComponentChildren, HTMLAttributes, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Props<Item> {
  items: readonly Item[];
  keyOf: (item: Item) => string;
  /** In pixels. Each item is measured once it is drawn. */
  estimate: (item: Item) => number;
  /** The index to bring into view whenever it, or `showAgain`, changes. */
  show?: number;
  showAgain?: unknown;
  align?: "auto" | "start";
  overscan?: number;
  attributes: HTMLAttributes<HTMLDivElement>;
  children: (item: Item, index: number) => ComponentChildren;
}

const OVERSCAN = 8;

/** A scrolling list that draws only what is in view. */
export function VirtualList<Item>(props: Props<Item>): VNode {
  const { items, keyOf, estimate, attributes, children } = props;
  const { show = -1, showAgain, align = "auto", overscan = OVERSCAN } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [, redraw] = useState({});
  const options = {
    count: items.length,
    overscan,
    observeElementOffset,
    observeElementRect,
    scrollToFn: elementScroll,
    getScrollElement: () => scroller.current,
    getItemKey: (index: number) => (index < items.length ? keyOf(items[index]!) : index),
    estimateSize: (index: number) => estimate(items[index]!),
    onChange: () => redraw({}),
  };
  const [list] = useState(() => new Virtualizer<HTMLDivElement, HTMLDivElement>(options));
  list.setOptions(options);
  useLayoutEffect(() => list._didMount(), []);
  useLayoutEffect(() => list._willUpdate());
  useLayoutEffect(() => {
    if (show >= 0) list.scrollToIndex(show, { align });
  }, [show < 0 ? undefined : keyOf(items[show]!), showAgain]);
  return (
    <div {...attributes} ref={scroller}>
      <div class="virtual" style={{ height: `${list.getTotalSize()}px` }}>
        {list.getVirtualItems().map(({ key, index, start }) => (
          <div key={key} data-index={index} ref={list.measureElement} style={{ top: `${start}px` }}>
            {children(items[index]!, index)}
          </div>
        ))}
      </div>
    </div>
  );
}
