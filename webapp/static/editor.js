// The XML editor: colours, a check while typing, and a draft that outlives the page.

const area = document.querySelector('.editor textarea');
const verdict = document.getElementById('verdict');
const paper = document.createElement('pre');
paper.ariaHidden = 'true';
area.before(paper);

const TOKEN = /(<!--[^]*?(?:-->|$))|<!\[CDATA\[[^]*?(?:]]>|$)|(<[/?]?[\w:.-]+)([^<>]*?)([/?]?>)|(&#?\w+;)/g;

function* tokens(xml) {
  let done = 0;
  for (const match of xml.matchAll(TOKEN)) {
    const [whole, comment, open, attributes, close, entity] = match;
    yield [xml.slice(done, match.index), ''];
    if (open) yield* [[open, 'x-tag'], [attributes, 'x-attribute'], [close, 'x-tag']];
    else yield [whole, comment ? 'x-comment' : entity ? 'x-entity' : ''];
    done = match.index + whole.length;
  }
  yield [xml.slice(done), ''];
}

function paint() {
  const lines = document.createDocumentFragment();
  let line = lines.appendChild(document.createElement('div'));
  for (const [text, className] of tokens(area.value)) {
    text.split('\n').forEach((textContent, index) => {
      if (index > 0) line = lines.appendChild(document.createElement('div'));
      line.append(Object.assign(document.createElement('span'), {textContent, className}));
    });
  }
  lines.children[verdict.dataset.line - 1]?.classList.add('mistake');
  paper.replaceChildren(lines);
}

async function check() {
  const xml = area.value;
  const body = new URLSearchParams({xml, _csrf: area.form.elements._csrf.value});
  const response = await fetch(area.dataset.check, {method: 'POST', body, redirect: 'manual'});
  if (!response.ok || xml !== area.value) return;
  const {line, message} = await response.json();
  verdict.dataset.line = line;
  verdict.className = 'message ' + (line ? 'failed' : 'ok');
  verdict.firstElementChild.textContent = message;
  verdict.hidden = !xml.trim();
  paint();
}

// A draft of a text that has changed since keeps its revision, so that saving it shows both.
const key = 'draft ' + area.form.action;
const revision = area.form.elements._revision;
const opened = {stored: area.dataset.stored, revision: revision.value};
const restored = document.getElementById('restored');
if ('saved' in area.dataset) sessionStorage.removeItem(sessionStorage.getItem('submitted'));
const draft = JSON.parse(sessionStorage.getItem(key));
let stored = opened.stored;
if (draft && 'pristine' in area.dataset && draft.xml !== area.value) {
  area.value = draft.xml;
  if (draft.stored !== stored) [stored, revision.value] = [draft.stored, draft.revision];
  restored.hidden = false;
  check();
}
area.form.addEventListener('submit', () => sessionStorage.setItem('submitted', key));
restored.querySelector('button').addEventListener('click', () => {
  area.value = area.defaultValue;
  [stored, revision.value] = [opened.stored, opened.revision];
  restored.hidden = true;
  edited();
});

let pause;
function edited() {
  if ('pristine' in area.dataset && area.value === area.defaultValue) sessionStorage.removeItem(key);
  else sessionStorage.setItem(key, JSON.stringify({stored, revision: revision.value, xml: area.value}));
  paint();
  clearTimeout(pause);
  pause = setTimeout(check, 500);
}
area.addEventListener('input', edited);

// Enter keeps the indent. Tab is left alone, so that the keyboard can leave the editor.
area.addEventListener('keydown', event => {
  if (event.key !== 'Enter' || event.isComposing) return;
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) return area.form.requestSubmit();
  const before = area.value.slice(0, area.selectionStart);
  const indent = before.slice(before.lastIndexOf('\n') + 1).match(/^\s*/)[0];
  document.execCommand('insertText', false, '\n' + indent); // The one way that keeps undo.
});

paint();
