package dev.footfall.store;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.time.Durations;
import java.util.List;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * How a table is created, and what an existing one must have.
 *
 * @param rewritten whether the job keeps rows alive by rewriting them within the TTL
 */
record TableLayout(
    TableName name,
    List<String> families,
    int ttlSeconds,
    int saltDigits,
    int regions,
    boolean rewritten) {

  static TableLayout meta(TableName name) {
    return new TableLayout(name, List.of(MetaTable.FAMILY), HConstants.FOREVER, 0, 1, false);
  }

  static TableLayout events(TableName name, Settings settings) {
    List<String> families = List.of(EventRows.EVENT_FAMILY, EventRows.META_FAMILY);
    int ttl = (int) settings.get(StoreSettings.EVENT_TTL).toSeconds();
    int regions = settings.get(StoreSettings.REGIONS);
    return new TableLayout(name, families, ttl, Salt.DIGITS, regions, false);
  }

  static TableLayout index(TableName name, Settings settings) {
    List<String> families = List.of(EventWriter.INDEX_FAMILY);
    int ttl = (int) settings.get(StoreSettings.EVENT_TTL).toSeconds();
    int regions = settings.get(StoreSettings.REGIONS);
    return new TableLayout(name, families, ttl, IndexKey.SALT_DIGITS, regions, false);
  }

  static TableLayout view(TableName name, Settings settings) {
    int ttl = (int) settings.get(StoreSettings.PROFILE_TTL).toSeconds();
    int regions = settings.get(StoreSettings.REGIONS);
    return new TableLayout(name, List.of(ProfileRows.FAMILY), ttl, Salt.DIGITS, regions, true);
  }

  TableDescriptor descriptor() {
    return TableDescriptorBuilder.newBuilder(name)
        .setColumnFamilies(families.stream().map(this::family).toList())
        .build();
  }

  byte[][] splits() {
    return Salt.splits(saltDigits, regions);
  }

  void check(TableDescriptor existing) {
    for (String family : families) {
      ColumnFamilyDescriptor found = existing.getColumnFamily(Bytes.toBytes(family));
      if (found == null) {
        throw new FootfallException(
            String.format(
                "HBase table %s has no column family '%s'. Add it in the HBase shell with"
                    + " \"alter '%1$s', '%2$s'\", or set another footfall.namespace.",
                name, family));
      }
      if (rewritten && found.getTimeToLive() < ttlSeconds) {
        throw new FootfallException(
            String.format(
                "HBase table %s keeps cells for %s, less than %s, so current values would lapse."
                    + " Lower that setting, or raise the TTL of the family '%s'.",
                name,
                Durations.format(found.getTimeToLive() * 1000L),
                StoreSettings.PROFILE_TTL.key(),
                family));
      }
    }
  }

  private ColumnFamilyDescriptor family(String family) {
    return ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(family))
        .setMaxVersions(1)
        .setCompressionType(Compression.Algorithm.SNAPPY)
        .setBloomFilterType(BloomType.ROW)
        .setTimeToLive(ttlSeconds)
        .build();
  }
}
