@import rds.feed.propose.Proposal
@param Proposal proposal
@if(!proposal.keyless().isEmpty())
  <div class="message partial" role="alert"><p class="words"><b>Choose a key for ${String.join(", ", proposal.keyless())}.</b> RDS knows of no columns that tell the rows apart. The task cannot be saved while a <code>&lt;Key&gt;</code> is empty.</p></div>
@endif
@for(String remark : proposal.remarks())
  <div class="message partial"><p class="words">${remark}</p></div>
@endfor
@if(!proposal.leftOut().isEmpty())
  <section class="card" aria-label="Left out">
    <h2>Left out</h2>
    <p>The source also has these, which the task does not store.</p>
    <ul class="scrolls">
      @for(String what : proposal.leftOut())<li class="words"><code>${what}</code></li>@endfor
    </ul>
  </section>
@endif
