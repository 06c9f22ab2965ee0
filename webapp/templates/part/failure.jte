@import rds.Failure
@import rds.web.admin.page.CureLink
@param Failure failure
!{var cure = failure.cure().map(CureLink::of).orElse(new CureLink("", "", ""));}${failure.problem()}@if(!cure.advice().isEmpty()) ${cure.advice()}@endif@if(!cure.label().isEmpty()) <a href="${cure.href()}">${cure.label()}</a>@endif