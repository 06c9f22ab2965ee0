@import rds.web.admin.page.MarkedText
@param String text
@param String other
@if(text == null)<i>NULL</i>@elseif(text.isEmpty())<i>empty</i>@else@template.part.marked(text = MarkedText.of(text, other == null ? text : other).shortened())@endif