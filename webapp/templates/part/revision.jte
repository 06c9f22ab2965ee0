@import rds.web.admin.page.Page
@import rds.web.admin.page.Revision
@param Page page
@param Revision stored
@template.part.csrf(page)
<input type="hidden" name="${Revision.FIELD}" value="${page.revision(stored)}">
