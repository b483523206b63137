package dev.footfall.store.hbase;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import java.io.File;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.UserProvider;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Decides as whom Footfall calls HBase and HDFS.
 *
 * <p>A keytab gives a login of its own, and never replaces a keytab login of the process, which
 * belongs to the Flink cluster or to the service that uses the client. An HBase connection renews
 * the tickets of the login that it is given.
 */
public final class Login {
  public static final String KEYTAB = "hbase.client.keytab.file";
  public static final String PRINCIPAL = "hbase.client.keytab.principal";

  private Login() {}

  public static User user(Configuration configuration) {
    try {
      if (!User.isHBaseSecurityEnabled(configuration)) {
        return UserProvider.instantiate(configuration).getCurrent();
      }
      enableKerberos(configuration);
      String keytab = configuration.getTrimmed(KEYTAB, "");
      String principal = configuration.getTrimmed(PRINCIPAL, "");
      return keytab.isEmpty() && principal.isEmpty() ? ofProcess() : fromKeytab(keytab, principal);
    } catch (IOException | IllegalArgumentException e) {
      throw new FootfallException("Cannot log in for HBase: " + e.getMessage(), e);
    }
  }

  /**
   * Gives the whole process the configured login, which HDFS then uses. It replaces a ticket from
   * kinit, but not a login from another keytab.
   */
  static void offerToProcess(Configuration configuration) {
    if (!User.isHBaseSecurityEnabled(configuration)
        && SecurityUtil.getAuthenticationMethod(configuration)
            != UserGroupInformation.AuthenticationMethod.KERBEROS) {
      return;
    }
    try {
      enableKerberos(configuration);
      String keytab = configuration.getTrimmed(KEYTAB, "");
      if (!keytab.isEmpty() && !UserGroupInformation.isLoginKeytabBased()) {
        UserGroupInformation.setLoginUser(
            fromKeytab(keytab, configuration.getTrimmed(PRINCIPAL, "")).getUGI());
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new FootfallException("Cannot log in for HDFS: " + e.getMessage(), e);
    }
  }

  /** Hadoop keeps this switch in a static field, and reads it only from the class path's files. */
  private static synchronized void enableKerberos(Configuration configuration) {
    configuration.set(CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHENTICATION, "kerberos");
    if (!UserGroupInformation.isSecurityEnabled()) {
      UserGroupInformation.setConfiguration(configuration);
    }
  }

  private static User ofProcess() throws IOException {
    User user = User.getCurrent();
    if (!user.getUGI().hasKerberosCredentials() && user.getTokens().isEmpty()) {
      throw new FootfallException(
          "HBase uses Kerberos, but this process has no ticket. Set %s and %s, or run kinit."
              .formatted(KEYTAB, PRINCIPAL));
    }
    return user;
  }

  private static User fromKeytab(String keytab, String principal) {
    if (keytab.isEmpty() || principal.isEmpty()) {
      throw new FootfallException("Set both " + KEYTAB + " and " + PRINCIPAL + ", or neither.");
    }
    if (!new File(keytab).canRead()) {
      throw new FootfallException(
          "Cannot read the keytab %s. Put it wherever Footfall runs, including the JobManagers and TaskManagers, or change %s."
              .formatted(keytab, KEYTAB));
    }
    try {
      return User.create(UserGroupInformation.loginUserFromKeytabAndReturnUGI(principal, keytab));
    } catch (IOException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      String reason =
          ExceptionUtils.getMessage(cause).contains("Unable to obtain password")
              ? "the keytab has no key for that principal. `klist -k` lists its principals."
              : cause.getMessage() + ". Check the keytab, krb5.conf, and that the KDC is running.";
      throw new UnavailableException(
          "Cannot log in as %s from %s: %s".formatted(principal, keytab, reason), e);
    }
  }
}
