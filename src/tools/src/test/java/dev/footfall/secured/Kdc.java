package dev.footfall.secured;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import dev.footfall.local.JavaProcess;
import dev.footfall.local.Programs;
import dev.footfall.local.ServerProcesses;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** MIT's Kerberos server, with one realm on loopback. */
public final class Kdc {
  public static final String REALM = "FOOTFALL.TEST";

  private static final String KRB5_CONF =
      """
      [libdefaults]
        default_realm = %1$s
        dns_lookup_kdc = false
        dns_lookup_realm = false
        dns_canonicalize_hostname = false
        udp_preference_limit = 1
        clockskew = 5
      [realms]
        %1$s = {
          kdc = 127.0.0.1:%2$d
        }
      """;
  private static final String KDC_CONF =
      """
      [realms]
        %1$s = {
          kdc_listen = 127.0.0.1:%2$d
          kdc_tcp_listen = 127.0.0.1:%2$d
          database_name = %3$s/principals
          key_stash_file = %3$s/stash
        }
      [logging]
        kdc = FILE:%3$s/server.log
      """;

  private final Path folder;

  public Kdc(ServerProcesses servers) throws Exception {
    folder = servers.folder("kdc");
    int port = servers.port();
    Files.writeString(configuration(), KRB5_CONF.formatted(REALM, port));
    Files.writeString(folder.resolve("kdc.conf"), KDC_CONF.formatted(REALM, port, folder));
    run(tool("kdb5_util", "create", "-s", "-P", "master password"));
    servers.start("kdc", tool("krb5kdc", "-n"));
    servers.awaitLog("kdc", "commencing operation");
  }

  public Path configuration() {
    return folder.resolve("krb5.conf");
  }

  /** Returns the option that makes a JVM use this server. */
  public String jvmOption() {
    return "-Djava.security.krb5.conf=" + configuration();
  }

  /** Creates a principal whose tickets last so long, and writes its {@link #keytab}. */
  public void add(String name, Duration tickets) throws Exception {
    String lifetime = tickets.toSeconds() + "s";
    run(tool("kadmin.local", "addprinc", "-randkey", "-maxlife", lifetime, principal(name)));
    run(tool("kadmin.local", "ktadd", "-k", keytab(name), principal(name)));
  }

  /** Runs kinit, and returns the file that holds the ticket. */
  public String kinit(String name) throws Exception {
    String cache = keytab(name) + ".ticket";
    run(tool("kinit", "-k", "-t", keytab(name), "-c", cache, principal(name)));
    return cache;
  }

  public String keytab(String name) {
    return folder.resolve(name.replace('/', '-') + ".keytab").toString();
  }

  public static String principal(String name) {
    return name + "@" + REALM;
  }

  /** Returns the JAAS entry with which Kafka logs in. */
  public String jaas(String name) {
    return "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true keyTab=\"%s\" principal=\"%s\";"
        .formatted(keytab(name), principal(name));
  }

  private ProcessBuilder tool(String name, String... arguments) {
    List<String> command = new ArrayList<>(List.of(Programs.find(name, "krb5")));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("KRB5_CONFIG", configuration().toString());
    builder.environment().put("KRB5_KDC_PROFILE", folder.resolve("kdc.conf").toString());
    return builder;
  }

  private static void run(ProcessBuilder tool) throws Exception {
    CommandResult result = JavaProcess.run(tool);
    assertThat(result.status()).as(result.out()).isZero();
  }
}
