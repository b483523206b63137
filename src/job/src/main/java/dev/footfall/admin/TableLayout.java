package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.store.event.EventRowCodec;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.hbase.Salt;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.hbase.TableNames;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.time.Durations;
import dev.footfall.writer.EventWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Describes how to create a table, and what an existing table must have to be usable.
 *
 * @param rewritten whether the job keeps rows from expiring by rewriting them within the TTL, in
 *     which case an existing table must not have a shorter TTL
 */
record TableLayout(
    TableName name,
    List<String> families,
    int ttlSeconds,
    int saltDigits,
    int regions,
    boolean rewritten,
    Blocks blocks) {
  /** The size and encoding of the blocks in a table's files. */
  enum Blocks {
    /** HBase's defaults, for a table that is mostly scanned. */
    USUAL(HConstants.DEFAULT_BLOCKSIZE, DataBlockEncoding.NONE),

    /**
     * For reading single rows. HBase loads a whole block for one row and searches it from the
     * start, so blocks are small. The encoding leaves out what each cell repeats of the one before,
     * in the block cache too, which then holds more rows.
     */
    FOR_GETS(8 << 10, DataBlockEncoding.FAST_DIFF);

    private final int bytes;
    private final DataBlockEncoding encoding;

    Blocks(int bytes, DataBlockEncoding encoding) {
      this.bytes = bytes;
      this.encoding = encoding;
    }
  }

  /** Returns the tables that all pipelines of a namespace share: meta, events and index. */
  static List<TableLayout> shared(TableNames names, Settings settings) {
    return List.of(
        meta(names.meta()), events(names.events(), settings), index(names.index(), settings));
  }

  static TableLayout meta(TableName name) {
    return new TableLayout(
        name, List.of(MetaTable.FAMILY), HConstants.FOREVER, 0, 1, false, Blocks.USUAL);
  }

  private static TableLayout events(TableName name, Settings settings) {
    List<String> families = List.of(EventRowCodec.EVENT_FAMILY, EventRowCodec.META_FAMILY);
    int ttl = (int) settings.get(StoreSettings.EVENT_TTL).toSeconds();
    int regions =
        settings.get(
            settings.get(StoreSettings.EVENT_REGIONS) > 0
                ? StoreSettings.EVENT_REGIONS
                : StoreSettings.REGIONS);
    return new TableLayout(name, families, ttl, Salt.DIGITS, regions, false, Blocks.USUAL);
  }

  /** Versions have no TTL, because a key's current version must stay however old it is. */
  static TableLayout versions(TableName name, Settings settings) {
    TableLayout events = events(name, settings);
    return new TableLayout(
        name,
        events.families(),
        HConstants.FOREVER,
        Salt.DIGITS,
        settings.get(StoreSettings.REGIONS),
        false,
        Blocks.FOR_GETS);
  }

  private static TableLayout index(TableName name, Settings settings) {
    List<String> families = List.of(EventWriter.INDEX_FAMILY);
    int ttl = (int) settings.get(StoreSettings.EVENT_TTL).toSeconds();
    int regions = settings.get(StoreSettings.REGIONS);
    return new TableLayout(name, families, ttl, IndexKey.SALT_DIGITS, regions, false, Blocks.USUAL);
  }

  static TableLayout view(TableName name, Settings settings) {
    int ttl = (int) settings.get(StoreSettings.PROFILE_TTL).toSeconds();
    int regions = settings.get(StoreSettings.REGIONS);
    return new TableLayout(
        name, List.of(ProfileRows.FAMILY), ttl, Salt.DIGITS, regions, true, Blocks.FOR_GETS);
  }

  static TableLayout profileArchive(TableName name, Settings settings) {
    return archive(name, List.of(ProfileRows.FAMILY), settings);
  }

  static TableLayout eventArchive(TableName name, Settings settings) {
    return archive(name, events(name, settings).families(), settings);
  }

  /**
   * An archive starts with one region, because it usually has few rows. HBase splits it if it
   * grows.
   */
  private static TableLayout archive(TableName name, List<String> families, Settings settings) {
    return new TableLayout(
        name,
        families,
        (int) settings.get(StoreSettings.ARCHIVE_TTL).toSeconds(),
        Salt.DIGITS,
        1,
        false,
        Blocks.USUAL);
  }

  /**
   * Lists the settings in which an existing table differs from this layout, each with the HBase
   * shell command that fixes it.
   *
   * @param codec the compression to advise if the table has none. Any other is taken to be the
   *     operator's choice.
   */
  List<String> deviations(TableDescriptor existing, Compression.Algorithm codec) {
    List<String> found = new ArrayList<>();
    for (String family : families) {
      ColumnFamilyDescriptor actual = existing.getColumnFamily(Bytes.toBytes(family));
      Map<String, Object> wanted = new TreeMap<>();
      if (actual != null) {
        wanted.put("TTL", actual.getTimeToLive() == ttlSeconds ? "" : ttlSeconds);
        wanted.put("VERSIONS", actual.getMaxVersions() == 1 ? "" : 1);
        boolean lacksCodec =
            actual.getCompressionType() == Compression.Algorithm.NONE
                && codec != Compression.Algorithm.NONE;
        wanted.put("COMPRESSION", lacksCodec ? "'" + codec.name() + "'" : "");
        wanted.put("BLOOMFILTER", actual.getBloomFilterType() == BloomType.ROW ? "" : "'ROW'");
      }
      wanted.values().removeIf(""::equals);
      wanted.forEach(
          (setting, value) ->
              found.add(
                  "%1$s of the family %2$s is not as the layout has it. In the HBase shell: alter '%3$s', {NAME => '%2$s', %1$s => %4$s}"
                      .formatted(setting, family, name, value)));
    }
    return found;
  }

  /**
   * Says how to make an existing table faster to read, if its blocks are larger than the layout's
   * or are not encoded. Smaller blocks and another encoding are taken to be the operator's choice.
   */
  List<String> advice(TableDescriptor existing) {
    List<String> found = new ArrayList<>();
    for (String family : blocks == Blocks.FOR_GETS ? families : List.<String>of()) {
      ColumnFamilyDescriptor actual = existing.getColumnFamily(Bytes.toBytes(family));
      List<String> changes = new ArrayList<>();
      if (actual != null && actual.getBlocksize() > blocks.bytes) {
        changes.add("BLOCKSIZE => " + blocks.bytes);
      }
      if (actual != null && actual.getDataBlockEncoding() == DataBlockEncoding.NONE) {
        changes.add("DATA_BLOCK_ENCODING => '" + blocks.encoding + "'");
      }
      if (!changes.isEmpty()) {
        found.add(
            ("Small, encoded blocks would make reads faster. The compaction rewrites the table, so"
                    + " choose a quiet time. In the HBase shell:"
                    + " alter '%1$s', {NAME => '%2$s', %3$s}; major_compact '%1$s'")
                .formatted(name, family, String.join(", ", changes)));
      }
    }
    return found;
  }

  TableDescriptor descriptor(Compression.Algorithm codec) {
    return TableDescriptorBuilder.newBuilder(name)
        .setColumnFamilies(families.stream().map(family -> family(family, codec)).toList())
        .build();
  }

  byte[][] splits() {
    return Salt.splits(saltDigits, regions);
  }

  /** Throws if the existing table lacks a column family, or would let current values expire. */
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
      if (families.contains(EventRowCodec.META_FAMILY)
          && ttlSeconds == HConstants.FOREVER
          && found.getTimeToLive() != ttlSeconds) {
        throw new FootfallException(
            String.format(
                "HBase table %s has a TTL, so the current rows of keyed tables would expire. Remove it"
                    + " in the HBase shell with \"alter '%1$s', {NAME => '%2$s', TTL => 'FOREVER'}\".",
                name, family));
      }
      if (rewritten && found.getTimeToLive() < ttlSeconds) {
        throw new FootfallException(
            String.format(
                "HBase table %s keeps cells for %s, less than %s, so current values would expire."
                    + " Lower that setting, or raise the TTL of the family '%s'.",
                name,
                Durations.format(found.getTimeToLive() * 1000L),
                StoreSettings.PROFILE_TTL.key(),
                family));
      }
    }
  }

  private ColumnFamilyDescriptor family(String family, Compression.Algorithm codec) {
    return ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(family))
        .setMaxVersions(1)
        .setCompressionType(codec)
        .setBloomFilterType(BloomType.ROW)
        .setTimeToLive(ttlSeconds)
        .setBlocksize(blocks.bytes)
        .setDataBlockEncoding(blocks.encoding)
        .build();
  }
}
