// The client. The inspector serves it at its path in the checkout, so this is right in both.

export * from '../../../../../tools/client/js/orrery.js';
