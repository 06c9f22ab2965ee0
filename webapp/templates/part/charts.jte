@import java.util.List
@import rds.web.admin.page.Chart
@param List<Chart> charts
@if(!charts.isEmpty())
  <div class="pair">
    @for(Chart chart : charts)
      <div class="card"><figure class="chart">
        <figcaption>${chart.title()} <small>up to ${chart.most()}</small></figcaption>
        <svg role="img" aria-label="${chart.title()} of the last ${chart.bars().size()} syncs, up to ${chart.most()}">
          @for(var bar : chart.bars())
            <rect class="${bar.failed() ? "fell" : null}" x="${bar.left()}%" y="${100 - bar.height()}%" width="${bar.width()}%" height="${bar.height()}%" rx="1.5"><title>${bar.label()}</title></rect>
            @if(bar.failed())<text x="${bar.left() + bar.width() / 2}%" y="94%">✕</text>@endif
          @endfor
        </svg>
        <small><span>Last ${chart.bars().size()} syncs</span><span>newest</span></small>
      </figure></div>
    @endfor
  </div>
@endif
