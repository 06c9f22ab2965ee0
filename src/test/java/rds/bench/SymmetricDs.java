package rds.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import rds.testing.Program;
import rds.testing.Servers;
import rds.testing.TestDb;

/** Two SymmetricDS nodes in one process, which route and push over HTTP every 100 ms. */
final class SymmetricDs {
  private SymmetricDs() {}

  static Program start(Path folder, TestDb source, TestDb copy)
      throws IOException, InterruptedException {
    String jars = PeerJars.classpath("symmetricds", folder);
    int port = Servers.freePort();
    Files.writeString(
        Files.createDirectories(folder.resolve("conf")).resolve("symmetric-server.properties"),
        "host.bind.name=127.0.0.1\nhttp.enable=true\nhttps.enable=false\nhttp.port=" + port);
    Files.createDirectories(folder.resolve("security"));
    Files.writeString(
        folder.resolve("setup.sql"),
        """
        INSERT INTO sym_node_group (node_group_id) VALUES ('office'), ('branch') ON CONFLICT DO NOTHING;
        INSERT INTO sym_node_group_link (source_node_group_id, target_node_group_id, data_event_action)
          VALUES ('office', 'branch', 'P'), ('branch', 'office', 'W');
        INSERT INTO sym_trigger (trigger_id, source_table_name, channel_id, create_time, last_update_time)
          VALUES ('people', 'people', 'default', now(), now());
        INSERT INTO sym_router (router_id, source_node_group_id, target_node_group_id, create_time, last_update_time)
          VALUES ('out', 'office', 'branch', now(), now());
        INSERT INTO sym_trigger_router (trigger_id, router_id, initial_load_order, create_time, last_update_time)
          VALUES ('people', 'out', 1, now(), now());
        INSERT INTO sym_node (node_id, node_group_id, external_id, sync_enabled) VALUES ('office', 'office', 'office', 1);
        INSERT INTO sym_node_identity VALUES ('office');
        INSERT INTO sym_node_security (node_id, node_password, registration_time, initial_load_time, created_at_node_id)
          VALUES ('office', 'bench', now(), now(), 'office');
        """);
    String sync = "http://127.0.0.1:" + port + "/sync/";
    node(
        folder,
        "office",
        source,
        sync,
        "registration.url=\nauto.config.registration.svr.sql.script="
            + folder.resolve("setup.sql"));
    node(folder, "branch", copy, sync, "registration.url=" + sync + "office");
    Program program =
        new Program(
            folder,
            "SYM_HOME=" + folder,
            "java",
            "-Xmx1g",
            "-cp",
            jars,
            "org.jumpmind.symmetric.SymmetricLauncher",
            "--host",
            "127.0.0.1",
            "--port",
            "" + port);
    try {
      program.awaitOutput("(Successfully registered node)");
    } catch (RuntimeException | Error e) {
      program.close();
      throw e;
    }
    return program;
  }

  private static void node(Path folder, String name, TestDb db, String sync, String more)
      throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("engines")).resolve(name + ".properties"),
        """
        engine.name=%s
        group.id=%1$s
        external.id=%1$s
        sync.url=%s%1$s
        db.driver=org.postgresql.Driver
        db.url=%s
        db.user=postgres
        db.password=unused
        auto.registration=true
        registration.push.config.allowed=false
        send.usage.stats=false
        check.software.updates=false
        job.random.max.start.time.ms=1000
        job.routing.period.time.ms=100
        job.push.period.time.ms=100
        %s
        """
            .formatted(name, sync, db.url(), more));
  }
}
