@NullMarked
package dev.footfall.cluster;

import org.jspecify.annotations.NullMarked;
