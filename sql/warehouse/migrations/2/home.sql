ALTER TABLE home ADD chain VARCHAR;
UPDATE home SET chain = 'ethereum';
