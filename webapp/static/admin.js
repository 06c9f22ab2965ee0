// Comforts for the admin pages, all of which also work without them.

document.addEventListener('click', async event => {
  const {target} = event;
  if (target.matches('.copy button')) {
    const text = target.previousElementSibling;
    getSelection().selectAllChildren(text);
    // Browsers offer the clipboard only over HTTPS or loopback.
    await navigator.clipboard?.writeText(text.textContent);
    target.textContent = navigator.clipboard ? 'Copied' : 'Selected';
  } else if (event.detail > 1 && target.matches('form button')) {
    // The second half of a double click, which may even have met the next page.
    event.preventDefault();
  }
});

document.addEventListener('submit', event => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The text of a field with data-draft outlives a reload or a new sign-in, until it has been used.
for (const field of document.querySelectorAll('[data-draft]')) {
  const key = 'draft ' + field.form.action;
  if (field.dataset.draft === 'used') sessionStorage.removeItem(key);
  else field.value ||= sessionStorage.getItem(key) ?? '';
  field.addEventListener('input', () => sessionStorage.setItem(key, field.value));
}

// An element with data-live is fetched again from that URL, for as long as it keeps the attribute.
function keepFresh(id) {
  const shown = document.getElementById(id);
  if (!shown.dataset.live) return;
  setTimeout(async () => {
    try {
      if (!document.hidden) {
        const answer = await fetch(shown.dataset.live, {headers: {'X-Requested-With': 'refresh'}});
        const fresh = new DOMParser().parseFromString(await answer.text(), 'text/html').getElementById(id);
        const inUse = shown.matches(':active') || !getSelection().isCollapsed;
        if (fresh && !inUse) replace(shown, fresh);
        shown.classList.toggle('stale', !fresh);
      }
    } catch (siteIsDown) {
      shown.classList.add('stale');
    }
    keepFresh(id);
  }, shown.querySelector('.running') ? 700 : 4000);
}

// A control is known by what it does. If none does that any more, the focus rests on the section.
function replace(shown, fresh) {
  const effect = control => [
    control.getAttribute('href'), control.getAttribute('formaction'),
    control.form?.getAttribute('action'), control.name, control.value].join(' ');
  const focused = document.activeElement;
  const alike = section =>
    [...section.querySelectorAll('a, button')].filter(each => effect(each) === effect(focused));
  const hadFocus = shown.contains(focused);
  const place = alike(shown).indexOf(focused);
  shown.replaceWith(fresh);
  if (hadFocus) {
    fresh.tabIndex = -1;
    (alike(fresh)[place] ?? fresh).focus({preventScroll: true});
  }
}

document.querySelectorAll('[data-live]').forEach(element => keepFresh(element.id));
