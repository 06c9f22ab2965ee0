@import rds.Words
@param Enum<?> state
<span class="badge ${Words.lower(state)}">${Words.lower(state)}</span>
