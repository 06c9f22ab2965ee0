package rds.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Set;
import java.util.function.Consumer;
import rds.Progress;
import rds.database.Session;
import rds.merge.WriteTransaction;
import rds.protocol.XmlCursor;
import rds.protocol.XmlOutput;
import rds.schema.read.SchemaReader;
import rds.schema.write.SchemaSync;
import rds.testing.TestDb;

/** Carries a definition from one database to another, by way of its XML, with no rows. */
public final class SchemaCopy {
  private SchemaCopy() {}

  static DatabaseDefinition read(TestDb database) {
    try (Session session = database.database().session()) {
      return SchemaReader.of(session).read();
    }
  }

  public static String xml(DatabaseDefinition definition) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    XmlOutput out = new XmlOutput(bytes);
    SchemaXml.write(definition, out);
    out.finish();
    return bytes.toString(UTF_8);
  }

  public static DatabaseDefinition parse(String xml) {
    return XmlCursor.read(
        new ByteArrayInputStream(xml.getBytes(UTF_8)), null, "it", SchemaXml::read);
  }

  static SchemaSync plan(DatabaseDefinition definition, TestDb target) {
    try (Session session = target.database().session()) {
      return SchemaSync.plan(session, definition, Set.of());
    }
  }

  static SchemaSync copy(TestDb source, TestDb target) {
    return apply(parse(xml(read(source))), target);
  }

  static SchemaSync apply(DatabaseDefinition definition, TestDb target) {
    SchemaSync sync = plan(definition, target);
    commit(target, sync::addLabels);
    commit(target, session -> sync.beforeLoad(session, false));
    commit(target, session -> sync.afterLoad(session, new Progress()));
    return sync;
  }

  static void commit(TestDb target, Consumer<Session> ddl) {
    try (WriteTransaction transaction = WriteTransaction.open(target.database(), 1)) {
      transaction.beginDdl();
      ddl.accept(transaction.session());
      transaction.beginWriting();
      transaction.commit();
    }
  }
}
