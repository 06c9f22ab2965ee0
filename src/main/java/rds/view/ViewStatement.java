package rds.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One statement. Tables are named as a task would write them. */
sealed interface ViewStatement {
  /** A {@code GRANT}, or else a {@code REVOKE}. */
  record Access(boolean grant, String table, List<String> grantees) implements ViewStatement {}

  record CreateIndex(String name, String table) implements ViewStatement {}

  record DropIndex(String name, @Nullable String table) implements ViewStatement {}

  record CreateView(String name, boolean live, RemoteSelect select) implements ViewStatement {}

  record DropView(String name, boolean ifExists) implements ViewStatement {}

  record Select(RemoteSelect select) implements ViewStatement {}
}
