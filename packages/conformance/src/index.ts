export { describeConformance, type DeviceUnderTest, type TestRunner } from './describe-conformance.js';
