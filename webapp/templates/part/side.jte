@param String value
@param String none
<dd class="words">@if(value == null)<i class="soft">${none}</i>@elseif(value.isEmpty())<i class="soft">Empty</i>@else${value.length() > 5000 ? value.substring(0, 5000) + "…" : value}@endif</dd>
