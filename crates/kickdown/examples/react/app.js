import { createElement as h } from "react";
import { renderToString } from "react-dom/server";

const Page = ({ title, items }) =>
  h("main", null, h("h1", null, title), h("ul", null, items.map((item) => h("li", { key: item }, `Item ${item}`))));

globalThis.render = (props) => renderToString(h(Page, props));
