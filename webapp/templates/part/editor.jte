@import gg.jte.Content
@import rds.task.xml.TaskMistake
@import rds.web.admin.EditorState
@import rds.web.admin.page.Page
@param Page page
@param EditorState editing
@param TaskMistake mistake
@param boolean saved
@param String example
@param Content buttons = null
@param boolean previewsOnEnter = false
<form class="card" id="edit" method="post" action="${editing.path()}">
  @template.part.revision(page, editing.revision())
  @if(previewsOnEnter)
    <%-- Enter in a field presses the form's first button, which must then not be Save. --%>
    <button class="unseen" tabindex="-1" aria-hidden="true" formaction="${editing.path()}/preview#preview" formnovalidate></button>
  @endif
  <div class="row bottom">
    <label>Name <input name="name" value="${editing.name()}" required maxlength="100" autocomplete="off"></label>
    <label class="check"><input type="checkbox" name="enabled" checked="${editing.enabled()}"> Enabled</label>
  </div>
  <div class="message partial" id="restored" hidden><p>This is text that you had not saved. <button type="button">Discard it</button></p></div>
  <div class="editor">
    <%-- A browser drops one line break here, so the text's own first one stays. --%>
    <textarea name="xml" aria-label="XML" aria-describedby="verdict" placeholder="${example}" spellcheck="false" autocapitalize="off"
        data-check="${editing.section()}/check" data-stored="${editing.fingerprint()}" data-pristine="${editing.pristine() ? "yes" : null}"
        data-saved="${saved ? "yes" : null}">${"\n" + editing.xml()}</textarea>
  </div>
  <div id="verdict" class="message failed" role="status" data-line="${mistake == null ? 0 : mistake.line()}" hidden="${mistake == null}"><p class="words">${mistake == null ? "" : mistake.problem()}</p></div>
  <div class="row"><button class="primary">Save</button> ${buttons}</div>
</form>
<script type="module" src="../static/editor.js"></script>
