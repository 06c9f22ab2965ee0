@import rds.web.admin.page.Page
@param Page page
<label class="check"><input type="checkbox" name="deleteMissing" checked="${page.ticked("deleteMissing")}"> Delete rows that the source no longer has</label>
