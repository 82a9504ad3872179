/** A reply's Markdown as the server rendered it: the only markup that the page ever parses. */

import { element } from "./dom.js";

// The Content-Security-Policy allows this one policy, so any other use of innerHTML throws.
const rules = { createHTML: (html) => html };
const fromServer = window.trustedTypes?.createPolicy("reply", rules) ?? rules;

/** Room for the word "Source", in any language, beside a citation's title and file name. */
const CITATION_LABEL_LETTERS = 12;

export class ReplyText {
  node = element("div", { class: "prose", dir: "auto" });

  constructor(html) {
    this.node.innerHTML = fromServer.createHTML(html.trim());
    for (const link of this.node.querySelectorAll("a")) {
      link.target = "_blank";
      link.rel = "noopener noreferrer";
    }
  }

  /** Takes out the blocks of the proposal's preview, and those of the question after it. */
  takePreview({ summary }) {
    const whole = letters(summary);
    const blocks = [...this.node.children];
    const start = blocks.map(lettersIn).findLastIndex((text) => text && whole.startsWith(text));
    const taken = start < 0 ? [] : blocks.slice(start);
    taken.forEach((block) => this.#remove(block));
    const preview = taken.filter((block) => whole.includes(lettersIn(block)));
    return { preview, question: taken.filter((block) => !preview.includes(block)) };
  }

  dropChoices(labels) {
    const listed = letters(labels.join(""));
    this.#drop("ol", (text) => text === listed);
  }

  dropCitations(sources) {
    for (const { title } of sources) {
      this.#drop("p", (text, block) => {
        const label = letters(block.textContent.split(/[:：]/)[0]);
        return label.length <= CITATION_LABEL_LETTERS && text === label + letters(title);
      });
    }
  }

  #drop(tag, matches) {
    for (const block of this.node.querySelectorAll(`:scope > ${tag}`)) {
      if (matches(lettersIn(block), block)) this.#remove(block);
    }
  }

  #remove(block) {
    block.remove();
    this.node.hidden = !this.node.childElementCount;
  }
}

/** Markdown and its rendering have their letters and digits in common. */
function letters(text) {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}

function lettersIn(block) {
  return letters(block.textContent);
}
