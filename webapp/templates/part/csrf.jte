@import rds.web.admin.page.Page
@param Page page
<%-- What every form that changes something carries. --%>
<input type="hidden" name="_csrf" value="${page.csrf()}">
<input type="hidden" name="_showing" value="${page.showing()}">
<input type="hidden" name="_origin" value="${page.origin()}">
