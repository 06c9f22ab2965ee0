@import gg.jte.Content
@import rds.web.admin.page.Page
@param Page page
@param String title
@param Content body
<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · RDS</title>
  <base href="${page.base()}">
  <link rel="icon" href="../static/icon.svg">
  <link rel="stylesheet" href="../static/admin.css">
  <script type="module" src="../static/admin.js"></script>
</head>
<body>${body}</body>
</html>
