const [moduleUrl, ...args] = process.argv.slice(2);
await (await import(moduleUrl)).serve(...args);
console.log('Serving');
