package dev.footfall.secured;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.config.Settings;
import dev.footfall.local.JavaProcess;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.ServerProcesses;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Login;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.access.Permission.Action;
import org.apache.hadoop.hbase.security.access.UserPermission;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Flink, and Kafka and HBase under Kerberos. Its users have only the permissions which the security
 * guide lists. It turns Kerberos on for this whole JVM.
 */
public final class SecuredCluster {
  /** How long the tickets of {@link #PIPELINE} and {@link #READER} last. */
  public static final Duration TICKET_LIFETIME = Duration.ofSeconds(75);

  public static final String PIPELINE = "pipeline";
  public static final String READER = "reader";
  public static final String OUTSIDER = "outsider";

  /** The folder of HDFS that only {@link #PIPELINE} and Flink may use. */
  public static final String FOLDER = "hdfs://store/footfall";

  private static SecuredCluster shared;

  public final ServerProcesses servers = new ServerProcesses("secured-cluster");
  public final Kdc kdc = new Kdc(servers);
  public final SecuredHbase hbase = new SecuredHbase(servers, kdc);
  public final SecuredKafka kafka = new SecuredKafka(servers, kdc);
  public final FailoverFlink flink =
      new FailoverFlink(servers, List.of(kdc.jvmOption()), "session", hbase.zooKeeper());

  private SecuredCluster() throws Exception {
    System.setProperty("java.security.krb5.conf", kdc.configuration().toString());
    for (String name :
        List.of(SecuredHbase.SUPERUSER, SecuredKafka.SUPERUSER, FailoverFlink.USER, OUTSIDER)) {
      kdc.add(name, Duration.ofHours(10));
    }
    kdc.add(PIPELINE, TICKET_LIFETIME);
    kdc.add(READER, TICKET_LIFETIME);
    FutureTask<Void> brokers =
        new FutureTask<>(
            () -> {
              kafka.start();
              allowInKafka();
              return null;
            });
    new Thread(brokers).start();
    hbase.start();
    createFolder();
    brokers.get();
    flink.startSession(kdc, FOLDER, hbase.clientSettings());
  }

  /** Returns the cluster of this JVM, which starts at the first call and ends with the JVM. */
  public static synchronized SecuredCluster shared() throws Exception {
    if (shared == null) {
      shared = new SecuredCluster();
    }
    return shared;
  }

  /** Returns a user's settings. Kafka's login is in a file to which they only refer. */
  public Settings settings(String user, String namespace) throws Exception {
    Path jaas = Files.writeString(Path.of(kdc.keytab(user) + ".jaas"), kdc.jaas(user) + "\n");
    return new Settings(hbase.clientSettings())
        .with(kafka.clientSettings())
        .with(flink.clientSettings())
        .with(
            Map.of(
                Login.KEYTAB,
                kdc.keytab(user),
                Login.PRINCIPAL,
                Kdc.principal(user),
                "kafka.sasl.jaas.config",
                "${file:" + jaas + "}",
                "footfall.namespace",
                namespace,
                "footfall.site-files",
                "false",
                "footfall.table.regions",
                "2",
                "footfall.bulk.staging",
                FOLDER + "/staging"));
  }

  /** Creates a namespace, as an HBase administrator would for a new team, and returns its name. */
  public String createNamespace() throws Exception {
    String namespace = LocalCluster.uniqueName("team");
    try (Store store = Store.open(settings(SecuredHbase.SUPERUSER, namespace));
        Connection connection =
            ConnectionFactory.createConnection(store.configuration(), User.create(store.user()));
        org.apache.hadoop.hbase.client.Admin admin = connection.getAdmin()) {
      await("the table of permissions")
          .atMost(Duration.ofMinutes(2))
          .until(() -> admin.isTableAvailable(TableName.valueOf("hbase:acl")));
      admin.createNamespace(NamespaceDescriptor.create(namespace).build());
      admin.grant(permit(PIPELINE, namespace, Action.READ, Action.WRITE, Action.CREATE), false);
      admin.grant(permit(READER, namespace, Action.READ), false);
    }
    return namespace;
  }

  /** Returns a command with a JVM of its own, where no earlier login of this JVM can help. */
  public ProcessBuilder footfall(Settings settings, String... arguments) throws Exception {
    Path config = Files.createTempFile(servers.folder("commands"), "footfall", ".yaml");
    new ObjectMapper().writeValue(config.toFile(), settings.asMap());
    ProcessBuilder command = JavaProcess.installed(arguments);
    command.command().add("--config=" + config);
    command.command().add(1, kdc.jvmOption());
    command.environment().put("FOOTFALL_HOME", servers.folder("commands").toString());
    return command;
  }

  public FileSystem openHdfs(String user) throws Exception {
    try (Store store = Store.open(settings(user, "default"))) {
      Configuration configuration = store.connection().getConfiguration();
      PrivilegedExceptionAction<FileSystem> open =
          () -> FileSystem.newInstance(URI.create(FOLDER), configuration);
      return store.user().doAs(open);
    }
  }

  private static UserPermission permit(String user, String namespace, Action... actions) {
    return new UserPermission(user, Permission.newBuilder(namespace).withActions(actions).build());
  }

  private void allowInKafka() throws Exception {
    List<AclBinding> rules = new ArrayList<>();
    for (String operation : List.of("READ", "WRITE", "CREATE", "DESCRIBE_CONFIGS")) {
      rules.add(allow(ResourceType.TOPIC, "p_", operation));
    }
    rules.add(allow(ResourceType.GROUP, "footfall-", "READ"));
    try (Admin admin = Admin.create(settings(SecuredKafka.SUPERUSER, "default").kafka())) {
      admin.createAcls(rules).all().get();
    }
  }

  private static AclBinding allow(ResourceType type, String prefix, String operation) {
    return new AclBinding(
        new ResourcePattern(type, prefix, PatternType.PREFIXED),
        new AccessControlEntry(
            "User:" + PIPELINE, "*", AclOperation.valueOf(operation), AclPermissionType.ALLOW));
  }

  private void createFolder() throws Exception {
    org.apache.hadoop.fs.Path folder = new org.apache.hadoop.fs.Path(FOLDER);
    try (FileSystem files = openHdfs(SecuredHbase.SUPERUSER)) {
      files.mkdirs(folder, new FsPermission("700"));
      for (String user : List.of(PIPELINE, FailoverFlink.USER)) {
        files.modifyAclEntries(
            folder,
            AclEntry.parseAclSpec("user:%1$s:rwx,default:user:%1$s:rwx".formatted(user), true));
      }
    }
  }
}
