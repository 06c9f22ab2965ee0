@import rds.web.admin.page.Page
@param Page page
@param String label
@param String name
@param boolean stored
<%-- A secret never comes back in a page, so a refused form insists on having it again. --%>
!{var lost = !page.typed(name).isEmpty();}
<div class="option-group">
  <label>${label} <input name="${name}" type="password" autocomplete="new-password" required="${lost}">
    @if(lost)<small>Type it again: it is never sent back to a page.</small>@elseif(stored)<small>Leave it blank to keep the stored one.</small>@endif</label>
  @if(stored)<label class="check"><input type="checkbox" name="clear" checked="${page.ticked("clear")}"> Clear the stored one</label>@endif
</div>
