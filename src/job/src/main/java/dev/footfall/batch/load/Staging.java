package dev.footfall.batch.load;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.security.PrivilegedExceptionAction;
import java.util.UUID;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The folder that holds one load's HFiles until HBase takes them.
 *
 * @param owner the user who asks HBase to load the files. HBase moves them and changes their
 *     permissions as that user, who must therefore own them.
 */
public record Staging(String folder, String owner) implements Serializable {
  /** Names a new folder under the configured one, after checking that it can be created. */
  public static Staging create(Store store) {
    String root = store.settings().get(StoreSettings.STAGING);
    if (root.isEmpty()) {
      throw new FootfallException(
          "Set "
              + StoreSettings.STAGING.key()
              + " to a folder on HBase's file system, such as hdfs://namenode/tmp/footfall.");
    }
    try {
      Staging staging =
          new Staging(
              new Path(root, UUID.randomUUID().toString()).toString(),
              store.user().getShortUserName());
      try (FileSystem files = staging.open(store)) {
        if (!files.mkdirs(new Path(staging.folder))) {
          throw new IOException("the folder cannot be made");
        }
        files.delete(new Path(staging.folder), true);
      }
      return staging;
    } catch (IOException | IllegalArgumentException e) {
      throw new FootfallException(
          "Cannot write to %s (%s). Fix that, or change %s."
              .formatted(root, reason(e), StoreSettings.STAGING.key()),
          e);
    }
  }

  public void delete(Store store) throws IOException {
    try (FileSystem files = open(store)) {
      files.delete(new Path(folder), true);
    }
  }

  /**
   * Opens the folder's file system as its owner. The caller must close it. Hadoop's shared
   * instances are not used, because its cache would hold on to a job's classes.
   */
  FileSystem open(Store store) throws IOException {
    return as(
        writer(store),
        () ->
            FileSystem.newInstance(
                new Path(folder).toUri(), store.connection().getConfiguration()));
  }

  static <T> T as(UserGroupInformation user, PrivilegedExceptionAction<T> action)
      throws IOException {
    try {
      return user.doAs(action);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped waiting for the staging folder");
    }
  }

  private UserGroupInformation writer(Store store) {
    UserGroupInformation user = store.user();
    if (user.getShortUserName().equals(owner)) {
      return user;
    }
    if (UserGroupInformation.isSecurityEnabled()) {
      throw new FootfallException(
          "The command runs as %s, but its tasks run as %s, so HBase could not load their files. Put a keytab in the settings, which both then use."
              .formatted(owner, user.getShortUserName()));
    }
    return UserGroupInformation.createRemoteUser(owner);
  }

  /** A NameNode's message continues with its stack trace. */
  private static String reason(Exception failure) {
    return String.valueOf(ExceptionUtils.getRootCause(failure).getMessage())
        .lines()
        .findFirst()
        .orElse("");
  }
}
