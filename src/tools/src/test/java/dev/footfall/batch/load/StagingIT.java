package dev.footfall.batch.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.ServerProcesses;
import dev.footfall.local.Service;
import dev.footfall.secured.SecuredHbase;
import dev.footfall.store.Store;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("cluster")
class StagingIT {
  private static final String NAME_NODE = "org.apache.hadoop.hdfs.server.namenode.NameNode";

  /** HBase changes the files' permissions as the command's user, which only their owner may do. */
  @Test
  void withoutKerberosATaskWritesAsTheUserOfTheCommand() throws Exception {
    try (ServerProcesses servers = new ServerProcesses("simple-hdfs")) {
      String hdfs = "hdfs://127.0.0.1:" + servers.port();
      startNameNode(servers, hdfs);
      Settings settings = LocalCluster.settings(Service.HBASE);
      try (Store task = Store.open(settings);
          FileSystem asTask = new Staging(hdfs + "/", task.user().getShortUserName()).open(task);
          FileSystem asCommand = new Staging(hdfs + "/load", "ann").open(task)) {
        asTask.setPermission(new Path("/"), new FsPermission("777"));
        asCommand.mkdirs(new Path("/load"));

        assertThat(asTask.getFileStatus(new Path("/load")).getOwner()).isEqualTo("ann");
      }
    }
  }

  private static void startNameNode(ServerProcesses servers, String address) throws Exception {
    java.nio.file.Path folder = servers.folder("namenode");
    Map<String, String> site =
        Map.of(
            "fs.defaultFS",
            address,
            "hadoop.tmp.dir",
            folder.toString(),
            "dfs.namenode.http-address",
            "127.0.0.1:0");
    for (String file : List.of("core-site.xml", "hdfs-site.xml")) {
      SecuredHbase.writeSite(folder.resolve(file), site);
    }
    for (String pages : List.of("hdfs", "static")) {
      Files.createDirectories(folder.resolve("webapps").resolve(pages));
    }
    List<java.nio.file.Path> jars = ServerProcesses.jars("hbase");
    servers.start("namenode", servers.java("namenode", jars, List.of(NAME_NODE, "-format")));
    servers.awaitExit("namenode");
    servers.start("namenode", servers.java("namenode", jars, List.of(NAME_NODE)));
    servers.awaitLog("namenode", "NameNode RPC up at");
  }
}
