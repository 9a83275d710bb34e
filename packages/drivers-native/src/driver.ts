import { DeviceError, type DeviceInfo, type Driver } from '@squall/backend-sdk';
import { addonPath, loadAddon } from './addon.js';
import { DeviceConnection } from './connection.js';
import { describeFailure } from './errors.js';
import { tryDriver } from './trial.js';

/** Where to find a vendor's library. */
export interface VendorLibrary {
  /** The environment variable that names a library to use in the place of `libraries`. */
  readonly libraryVariable: string;
  /** Tried in order. Systems that are not named go as Linux does. */
  readonly libraries: { readonly linux: readonly string[] } & Partial<Record<NodeJS.Platform, readonly string[]>>;
  /** What to do when there is no library or no device, as the start of a sentence. */
  readonly remedy: string;
}

/** All that differs between the drivers on this side of the addon. */
export interface Vendor<Properties> extends VendorLibrary {
  readonly name: string;
  readonly addon: string | URL;
  /** A compiler that the vendor ships apart from the driver. */
  readonly compiler?: VendorLibrary & { readonly name: string };
  /** For a library that touches no hardware, and so need not first be tried in a process of its own. */
  readonly trusted?: boolean;
  /** Why a device cannot be used, as what follows its name in a sentence. Such a device is left out. */
  objectionTo?(properties: Properties): string | undefined;
  describe(properties: Properties): DeviceInfo;
  /** Given before the user's own. */
  compilerFlags(device: DeviceInfo): readonly string[];
}

const TYPE_ORDER: readonly DeviceInfo['type'][] = ['gpu', 'accelerator', 'cpu'];

function pathsOf({ libraries, libraryVariable }: VendorLibrary): readonly string[] {
  const override = process.env[libraryVariable];
  return override ? [override] : (libraries[process.platform] ?? libraries.linux);
}

/** Calls `use` with the paths to try, and explains its failure. */
function withLibrary<Result>(
  library: VendorLibrary & { name: string },
  use: (paths: readonly string[]) => Result,
): Result {
  const { name, libraryVariable, remedy } = library;
  try {
    return use(pathsOf(library));
  } catch (error) {
    const { code, message } = describeFailure(error);
    const advice = code === 'NO_SUCH_DEVICE' ? `. ${remedy}, or set ${libraryVariable} to the library's path.` : '';
    throw new DeviceError(code, `${name} is unavailable: ${message}${advice}`);
  }
}

/** Best type first, each with its index in the addon's list. */
function usableDevices<Properties>(vendor: Vendor<Properties>, listed: readonly Properties[]) {
  const all = listed.map((properties, index) => ({
    index,
    info: vendor.describe(properties),
    objection: vendor.objectionTo?.(properties),
  }));
  const usable = all.filter(({ objection }) => objection === undefined);
  if (usable.length === 0) {
    throw new DeviceError('NO_SUCH_DEVICE', all.map(({ info, objection }) => `${info.name} ${objection}`).join('; '));
  }
  return usable.sort((a, b) => TYPE_ORDER.indexOf(a.info.type) - TYPE_ORDER.indexOf(b.info.type));
}

function start<Properties>(vendor: Vendor<Properties>) {
  const { addon, driver } = withLibrary(vendor, (paths) => {
    const addon = loadAddon<Properties>(vendor.addon);
    if (!vendor.trusted) tryDriver(addonPath(vendor.addon), paths, vendor.compiler && pathsOf(vendor.compiler));
    return { addon, driver: addon.openDriver(paths) };
  });
  // What a device can do depends on its compiler too.
  if (vendor.compiler) withLibrary(vendor.compiler, (paths) => addon.useCompiler(driver, paths));
  return { addon, driver, found: withLibrary(vendor, () => usableDevices(vendor, addon.listDevices(driver))) };
}

export function createDriver<Properties>(vendor: Vendor<Properties>): Driver {
  const { addon, driver, found } = start(vendor);
  const devices = found.map(({ info }) => info);
  return {
    name: vendor.name,
    devices: () => devices,
    open(position) {
      const device = found[position];
      if (!device) {
        const names = devices.map(({ name }, i) => `${i} (${name})`).join(', ');
        throw new DeviceError('NO_SUCH_DEVICE', `${vendor.name} has no device ${position}. It has ${names}.`);
      }
      return new DeviceConnection({
        label: `${vendor.name} on ${device.info.name}`,
        device: device.info,
        compilerFlags: vendor.compilerFlags(device.info),
        canHoldHostMemory: addon.canHoldHostMemory,
        connect: (onJobFinished) =>
          new addon.Connection(driver, device.index, onJobFinished, device.info.target.computeUnits),
      });
    },
  };
}
