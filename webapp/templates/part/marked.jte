@import rds.web.admin.page.MarkedText
@param MarkedText text
${text.head()}@if(!text.changed().isEmpty())<mark>${text.changed()}</mark>@endif${text.tail()}